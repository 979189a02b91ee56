cerebro_add_test(self_fuzz_test ONE_AT_A_TIME
  SOURCES self_fuzz_test.cc LIBS cerebro_test_support)

# The parsers are compiled again with instrumentation. Their libraries are not.
target_compile_definitions(self_fuzz_test PRIVATE
  ABSEIL="${CEREBRO_ABSEIL}"
  BASE_LIBRARY="$<TARGET_FILE:cerebro_base>"
  MODEL_LIBRARY="$<TARGET_FILE:cerebro_model>")
