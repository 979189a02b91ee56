# How tests are declared.

find_package(GTest REQUIRED)
include(GoogleTest)

# cerebro_add_test(name SOURCES ... [LIBS ...])
#
# One GoogleTest binary; each of its tests becomes a CTest test.
function(cerebro_add_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBS" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE
    ${TEST_LIBS} cerebro_common GTest::gmock GTest::gtest_main)
  # Test code is slow to optimise and gains nothing from it.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()
