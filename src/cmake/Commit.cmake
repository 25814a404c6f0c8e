# A script: writes commit.h for the checkout SOURCE, touching it only when it changes.
set(commit "")
set(dirty 0)
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" rev-parse HEAD
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks -C "${SOURCE}" status --porcelain --
                          CMakeLists.txt include src slurm
                  OUTPUT_VARIABLE changes ERROR_QUIET)
  if(changes)
    set(dirty 1)
  endif()
endif()
if(NOT commit MATCHES "^[0-9a-f]+$")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT commit.h
     CONTENT "#define MBOT_COMMIT \"${commit}\"\n#define MBOT_DIRTY ${dirty}\n")
