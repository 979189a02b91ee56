add_subdirectory(fuzz-test)

# consumer/ is a project of its own, which the tests build. This target is
# never built: it gives editors and clang-tidy its compile commands.
add_library(example_consumer OBJECT EXCLUDE_FROM_ALL
  consumer/url/url.cc consumer/url_fuzzer.cc consumer/url_test.cc)
target_include_directories(example_consumer PRIVATE consumer/url)
target_link_libraries(example_consumer PRIVATE Cerebro::fuzz_test GTest::gtest)
