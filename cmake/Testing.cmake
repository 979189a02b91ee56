# How tests are declared.

find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is slow to optimise and gains nothing from it.
add_library(cerebro_test_settings INTERFACE)
target_link_libraries(cerebro_test_settings INTERFACE cerebro_common GTest::gmock)
target_compile_options(cerebro_test_settings INTERFACE -O0)
cerebro_precompile(test_headers cerebro_test_settings <gmock/gmock.h> <gtest/gtest.h>)
set_target_properties(cerebro_test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# cerebro_add_test(name [LABEL label] [ONE_AT_A_TIME] SOURCES ... [LIBS ...])
#
# One GoogleTest binary; each of its tests becomes a CTest test. Tests that would
# wait for one long compilation, and leave a core idle, run ONE_AT_A_TIME.
function(cerebro_add_test name)
  cmake_parse_arguments(TEST "ONE_AT_A_TIME" "LABEL" "SOURCES;LIBS" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE
    ${TEST_LIBS} cerebro_test_settings GTest::gtest_main)
  target_precompile_headers(${name} REUSE_FROM cerebro_test_headers)
  # With -fPIE they could not use those headers.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  if(TEST_LABEL)
    list(APPEND properties LABELS ${TEST_LABEL})
  endif()
  if(TEST_ONE_AT_A_TIME)
    list(APPEND properties RESOURCE_LOCK ${name})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 ${properties})
endfunction()
