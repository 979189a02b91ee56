add_subdirectory(fuzz-test)
add_subdirectory(planted-fuzz-tests)

# consumer/ is a project of its own, which the tests build. This target is
# never built: it gives editors and clang-tidy its compile commands.
add_library(example_consumer OBJECT EXCLUDE_FROM_ALL
  consumer/url/url.cc consumer/url_fuzzer.cc consumer/url_test.cc)
target_include_directories(example_consumer PRIVATE consumer/url)
target_link_libraries(example_consumer PRIVATE Cerebro::fuzz_test GTest::gtest)
# These need Clang, whichever compiler builds the engine. Each command is the
# one that a user would type.
find_program(CEREBRO_CLANG NAMES clang clang-19 clang-14 REQUIRED)

function(add_example name source)
  add_custom_command(
    OUTPUT ${name}
    COMMAND ${CEREBRO_CLANG} -g -O1 ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            $<TARGET_FILE:Cerebro::engine> -o ${name}
    DEPENDS ${source} cerebro_engine_archive $<TARGET_FILE:Cerebro::engine>
    VERBATIM)
  add_custom_target(${name}_example ALL DEPENDS ${name})
endfunction()

add_example(archive_fuzzer planted-bug/archive_parser.c
  -fsanitize=fuzzer-no-link,address)
add_example(guard_fuzzer trace-pc-guard/command_parser.c
  -fsanitize-coverage=trace-pc-guard)
add_test(NAME Example.FindsThePlantedBug COMMAND archive_fuzzer -seed=1 -runs=1000000)
add_test(NAME Example.FindsItWithGuards COMMAND guard_fuzzer -seed=1 -runs=3000000)
set_tests_properties(Example.FindsThePlantedBug PROPERTIES
  PASS_REGULAR_EXPRESSION "heap-buffer-overflow.* in Rename .*Test unit written")
set_tests_properties(Example.FindsItWithGuards PROPERTIES
  PASS_REGULAR_EXPRESSION "deadly signal.*Input: \"QUIT")

find_path(CEREBRO_STB_HEADERS stb/stb_c_lexer.h)
if(CEREBRO_STB_HEADERS)
  add_example(lexer_fuzzer stb-lexer/c_lexer.c -fsanitize=fuzzer-no-link)
  add_test(NAME Example.CoversARealLibrary COMMAND lexer_fuzzer -seed=1 -runs=100000)
  set_tests_properties(Example.CoversARealLibrary PROPERTIES
    PASS_REGULAR_EXPRESSION "DONE   cov: [1-9][0-9][0-9] ")
endif()
