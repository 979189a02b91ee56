# What each processor does in its own way.
cerebro_add_test(processor_test LABEL processor
  SOURCES call_patcher_test.cc counter_scan_test.cc fuzzer_test.cc
  LIBS cerebro_exec cerebro_feedback cerebro_test_support)
