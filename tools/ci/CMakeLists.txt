add_executable(cerebro-ci
  change.cc fuzzers.cc job.cc main.cc request.cc results.cc seed_archive.cc state.cc)
target_compile_options(cerebro-ci PRIVATE -fno-exceptions)
target_link_libraries(cerebro-ci PRIVATE cerebro_reporter cerebro_watch cerebro_schedule)
set_target_properties(cerebro-ci PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(cerebro-ci cerebro-run)
install(TARGETS cerebro-ci RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/harness-examples/ci DESTINATION share/cerebro)
