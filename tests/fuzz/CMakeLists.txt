cerebro_add_test(self_fuzz_test SOURCES self_fuzz_test.cc LIBS cerebro_test_support)

# The parsers are compiled again with instrumentation. Their libraries are not.
get_target_property(absl_library absl::base LOCATION)
get_filename_component(absl_directory ${absl_library} DIRECTORY)
target_compile_definitions(self_fuzz_test PRIVATE
  ABSL_DIRECTORY="${absl_directory}"
  BASE_LIBRARY="$<TARGET_FILE:cerebro_base>"
  MODEL_LIBRARY="$<TARGET_FILE:cerebro_model>")
