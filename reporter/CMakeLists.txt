# cerebro-report. Nothing here is linked into a fuzzer.

add_library(cerebro_reporter STATIC
  blockers.cc html.cc json.cc plot.cc source_lines.cc summary.cc text.cc)
target_compile_options(cerebro_reporter PRIVATE -fno-exceptions)
target_link_libraries(cerebro_reporter PUBLIC cerebro_model cerebro_records)

add_executable(cerebro-report main.cc)
target_compile_definitions(cerebro-report PRIVATE
  CEREBRO_VERSION="${PROJECT_VERSION}")
target_compile_options(cerebro-report PRIVATE -fno-exceptions)
target_link_libraries(cerebro-report PRIVATE cerebro_reporter)
set_target_properties(cerebro-report PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS cerebro-report RUNTIME DESTINATION bin)
