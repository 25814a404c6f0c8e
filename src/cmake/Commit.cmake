# A script: writes commit.h for the sources in SOURCE, touching it only when it changes.
include(${CMAKE_CURRENT_LIST_DIR}/FindCommit.cmake)
mbot_find_commit("${SOURCE}")
file(CONFIGURE OUTPUT commit.h
     CONTENT "#define MBOT_COMMIT \"${commit}\"\n#define MBOT_DIRTY ${dirty}\n")
