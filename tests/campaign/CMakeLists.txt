cerebro_add_test(campaign_test
  SOURCES fleet_test.cc report_test.cc run_dir_test.cc
  LIBS cerebro_report cerebro_reporter cerebro_test_support)
add_dependencies(campaign_test cerebro-report)
target_compile_definitions(campaign_test PRIVATE
  REPORTER_PATH="$<TARGET_FILE:cerebro-report>")

cerebro_add_test(fleet_memory_test SOURCES fleet_memory_test.cc LIBS cerebro_driver)
