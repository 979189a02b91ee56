cerebro_add_test(values_test
  SOURCES encoding_test.cc language_test.cc pool_test.cc shrinker_test.cc
  LIBS cerebro_gtest cerebro_test_support)
# Debug information has the names of fields, and far enumerators.
set_source_files_properties(encoding_test.cc literals_test.cc shrinker_test.cc
  PROPERTIES COMPILE_OPTIONS -g SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The program that fuzz_test_test runs, with and without instrumentation.
add_executable(buggy_tests_plain programs/buggy_tests.cc)
target_link_libraries(buggy_tests_plain PRIVATE Cerebro::fuzz_test GTest::gtest_main)
target_compile_options(buggy_tests_plain PRIVATE -Wall -Wextra -Wpedantic -O0)
set_target_properties(buggy_tests_plain PROPERTIES CXX_STANDARD 17)
cerebro_add_fuzz_test(buggy_tests programs/buggy_tests.cc SANITIZERS address NO_TEST)
target_compile_options(buggy_tests PRIVATE -O1)

cerebro_add_test(fuzz_test_test
  SOURCES baseline_test.cc checked_test.cc detect_test.cc domains_test.cc fuzz_test_test.cc
          fuzztest_api_test.cc literals_test.cc meaning_test.cc test_scheduler_test.cc saved_test.cc
  LIBS cerebro_gtest cerebro_test_support)
target_compile_definitions(fuzz_test_test PRIVATE
  FUZZ_TEST_ARCHIVE="$<TARGET_FILE:Cerebro::fuzz_test>"
  PLANTED_FUZZ_TESTS="$<TARGET_FILE:planted_fuzz_tests>"
  REPORTER_PATH="$<TARGET_FILE:cerebro-report>"
  BUGGY_TESTS="$<TARGET_FILE:buggy_tests>"
  BUGGY_TESTS_PLAIN="$<TARGET_FILE:buggy_tests_plain>")
add_dependencies(fuzz_test_test buggy_tests buggy_tests_plain cerebro-report
                 planted_fuzz_tests)
