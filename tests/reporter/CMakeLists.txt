cerebro_add_test(reporter_test SOURCES gate_test.cc report_test.cc source_test.cc
  LIBS cerebro_reporter cerebro_test_support)
add_dependencies(reporter_test cerebro-report)
target_compile_definitions(reporter_test PRIVATE
  REPORTER_PATH="$<TARGET_FILE:cerebro-report>")
