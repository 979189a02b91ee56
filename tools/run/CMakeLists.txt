add_executable(cerebro-run main.cc)
target_link_libraries(cerebro-run PRIVATE cerebro_watch)
target_compile_definitions(cerebro-run PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
set_target_properties(cerebro-run PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(TARGET cerebro_run_library)
  add_dependencies(cerebro-run cerebro_run_library)
endif()
install(TARGETS cerebro-run RUNTIME DESTINATION bin)
