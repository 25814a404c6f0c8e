# mbot_find_commit(SOURCE): sets `commit`, to a hash or "unknown", and `dirty`, to 0 or 1.
# A checkout asks git. A tarball has commit.txt, which `git archive` or SourcePackage.cmake filled in.
function(mbot_find_commit source)
  set(commit "")
  set(changes "")
  if(EXISTS "${source}/.git")
    execute_process(COMMAND git -C "${source}" rev-parse HEAD
                    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    execute_process(COMMAND git --no-optional-locks -C "${source}" status --porcelain --
                            CMakeLists.txt include src slurm
                    OUTPUT_VARIABLE changes ERROR_QUIET)
  endif()
  if(NOT commit MATCHES "^[0-9a-f]+$")
    set(commit unknown)
    file(STRINGS "${source}/src/cmake/commit.txt" stamp)
    if(stamp MATCHES "^([0-9a-f]+|unknown)( dirty)?$")
      set(commit ${CMAKE_MATCH_1})
      set(changes "${CMAKE_MATCH_2}")
    endif()
  endif()
  set(commit ${commit} PARENT_SCOPE)
  if(changes)
    set(dirty 1 PARENT_SCOPE)
  else()
    set(dirty 0 PARENT_SCOPE)
  endif()
endfunction()
