# mbot_add_kernels(TARGET SOURCE...): compiles each source once per vector instruction set, with
# MBOT_KERNEL_ISA naming the set and MBOT_VECTOR_BYTES giving its width. The flags mirror
# mbot_isa_available. Other processors get no kernels and use the scalar paths.
function(mbot_add_kernels target)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    return()
  endif()
  set(avx2_bytes 32)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(avx512_bytes 64)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  if(MBOT_EMULATE_AVX512)
    set(avx512_flags ${avx2_flags} -Wno-psabi)
  endif()
  foreach(source ${ARGN})
    file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    foreach(isa avx2 avx512)
      set(copy ${CMAKE_CURRENT_BINARY_DIR}/${isa}/${name})
      file(CONFIGURE OUTPUT ${copy}
           CONTENT "#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n")
      target_sources(${target} PRIVATE ${copy})
      set_source_files_properties(${copy} PROPERTIES
        COMPILE_OPTIONS "${${isa}_flags}"
        COMPILE_DEFINITIONS "MBOT_KERNEL_ISA=${isa};MBOT_VECTOR_BYTES=${${isa}_bytes}")
    endforeach()
  endforeach()
endfunction()
