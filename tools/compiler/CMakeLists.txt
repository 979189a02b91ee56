# cerebro-cc and cerebro-c++.

add_library(cerebro_compiler STATIC command.cc)
target_link_libraries(cerebro_compiler PUBLIC cerebro_base)

add_library(cerebro_idle_hooks STATIC idle_hooks.cc)
target_compile_options(cerebro_idle_hooks PRIVATE -Wall -Wextra -fno-sanitize=all -fno-lto)
set_target_properties(cerebro_idle_hooks PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS cerebro_idle_hooks ARCHIVE DESTINATION lib)

add_library(cerebro_compiler_main OBJECT main.cc)
target_link_libraries(cerebro_compiler_main PUBLIC cerebro_compiler)
foreach(name cerebro-cc cerebro-c++)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE cerebro_compiler_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(${name} cerebro_engine_archive cerebro_idle_hooks)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endforeach()
