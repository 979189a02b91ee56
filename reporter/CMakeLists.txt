# cerebro-report. Nothing here is linked into a fuzzer.

add_library(cerebro_reporter STATIC
  blockers.cc conditions.cc finding_details.cc html.cc html_parts.cc html_source.cc
  html_job.cc join.cc json.cc lcov.cc markdown.cc phrases.cc plot.cc sarif.cc setters.cc source_coverage.cc
  summary.cc text.cc verdicts.cc)
cerebro_compile_as(tool cerebro_reporter)
target_link_libraries(cerebro_reporter PUBLIC cerebro_lines cerebro_records)
target_compile_definitions(cerebro_reporter PUBLIC CEREBRO_VERSION="${PROJECT_VERSION}")

add_executable(cerebro-report main.cc)
target_compile_options(cerebro-report PRIVATE -fno-exceptions)
target_link_libraries(cerebro-report PRIVATE cerebro_reporter)
set_target_properties(cerebro-report PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS cerebro-report RUNTIME DESTINATION bin)
