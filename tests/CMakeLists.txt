pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# unit/ROOM/test_NAME.c is a program, built with the other C files of its folder.
file(GLOB tests CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(room ${folder} NAME)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER support EXCLUDE REGEX "/test_[^/]*$")
  add_executable(${name} ${source} ${support})
  target_include_directories(${name} PRIVATE unit)
  target_compile_definitions(${name} PRIVATE
                             MBOT_DEFAULT_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
  # cmocka 2 deprecates assertions whose replacements cmocka 1 lacks.
  target_compile_options(${name} PRIVATE -Wno-deprecated-declarations)
  target_link_libraries(${name} PRIVATE mbot_core PkgConfig::CMOCKA GSL::gsl)
  if(room MATCHES "^(plan|store)$")
    target_link_libraries(${name} PRIVATE mbot_${room})
  endif()
  if(room MATCHES "^(swarm|warehouse|rescue)$")
    target_sources(${name} PRIVATE unit/drive.c)
    target_compile_definitions(${name} PRIVATE MODEL_UNDER_TEST="${room}")
  endif()
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# plugins/NAME.c becomes NAME.so, beside the test programs.
file(GLOB plugins CONFIGURE_DEPENDS plugins/*.c)
foreach(source ${plugins})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE m)
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()

add_executable(bench_coordinator bench/coordinator.c)
target_link_libraries(bench_coordinator PRIVATE mbot_cli mbot_slurm mbot_sweep mbot_store mbot_plan
                      mbot_core)
target_link_options(bench_coordinator PRIVATE LINKER:--wrap=serve_as_member,--wrap=appetite_review)

add_executable(bench_hold bench/hold.c)
target_link_libraries(bench_hold PRIVATE mbot_core)
