cerebro_add_test(binary_test LABEL processor SOURCES binary_test.cc
  LIBS -Wl,--whole-archive cerebro_hooks -Wl,--no-whole-archive cerebro_binary
       cerebro_test_support)
# The sample library calls its hooks.
set_target_properties(binary_test PROPERTIES ENABLE_EXPORTS ON)
