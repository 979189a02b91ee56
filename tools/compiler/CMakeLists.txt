# cerebro-cc and cerebro-c++.

add_library(cerebro_compiler STATIC command.cc)
target_link_libraries(cerebro_compiler PUBLIC cerebro_base)

# What is linked into a program that is no fuzzer, first and last. The hooks need
# their tail calls in every kind of build.
add_library(cerebro_borders STATIC borders.cc)
add_library(cerebro_idle_hooks STATIC afl_macros.cc stub.cc)
foreach(name cerebro_borders cerebro_idle_hooks)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -O2 -fno-exceptions -fno-stack-protector -fno-sanitize=all -fno-lto)
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS ${name} ARCHIVE DESTINATION lib)
endforeach()

add_library(cerebro_compiler_main OBJECT main.cc)
target_link_libraries(cerebro_compiler_main PUBLIC cerebro_compiler)
target_compile_definitions(cerebro_compiler_main PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
foreach(name cerebro-cc cerebro-c++)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE cerebro_compiler_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(${name} cerebro_engine_archive cerebro_borders cerebro_idle_hooks)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endforeach()
