# Fuzzers whose engine, and not whose target, has the sanitizers. They link its
# parts as they are: in the archive it would have a heap of its own.

find_program(CEREBRO_CLANG NAMES clang clang-19 clang-14 REQUIRED)

function(add_sanitized name source part)
  set(source ${PROJECT_SOURCE_DIR}/${source})
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND ${CEREBRO_CLANG} -c -g -O1 -fPIC -fsanitize=fuzzer-no-link ${ARGN}
            -MD -MF ${name}.d ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.o
    DEPENDS ${source} DEPFILE ${name}.d VERBATIM)
  add_executable(${name} ${name}.o)
  if(part STREQUAL "driver")
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:cerebro_main>)
  endif()
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE cerebro_${part} ${CEREBRO_LIBZ})
  add_dependencies(sanitized_test ${name})
endfunction()

cerebro_add_test(sanitized_test SOURCES sanitized_test.cc LIBS cerebro_test_support)
target_compile_definitions(sanitized_test PRIVATE FUZZERS="${CMAKE_CURRENT_BINARY_DIR}")

add_sanitized(images bench/harness/stb_image.c driver -I/usr/include/stb)
add_sanitized(lexer harness-examples/stb-lexer/c_lexer.c driver)
add_sanitized(json tests/sanitized/json.cc driver)
add_sanitized(packets harness-examples/checksum/packet_parser.c driver)
add_sanitized(domains tests/engine/gtest/programs/domain_tests.cc gtest -O0 -std=c++17
              -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/engine/gtest/include)
target_link_libraries(domains PRIVATE GTest::gtest_main)
