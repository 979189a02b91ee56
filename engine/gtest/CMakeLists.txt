# What libcerebro_fuzz_test.a has beyond the engine.
cerebro_add_part(gtest FUZZ_TEST_ONLY
  SOURCES argument_format.cc encoding.cc entry.cc fuzzer_mode.cc generator.cc
          literals.cc sandbox.cc saved_inputs.cc seeds.cc shrinker.cc subject.cc
          test_mode.cc tokens.cc type.cc
  DEPS driver)
target_include_directories(cerebro_gtest PUBLIC include)
install(DIRECTORY include/cerebro DESTINATION include)
