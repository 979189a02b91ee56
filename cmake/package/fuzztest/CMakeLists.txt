# Stands in for FuzzTest's source folder, under add_subdirectory() or
# -DFETCHCONTENT_SOURCE_DIR_FUZZTEST=.

cmake_minimum_required(VERSION 3.20)
project(fuzztest C CXX)

option(FUZZTEST_FUZZING_MODE "Instrument the code for fuzzing" OFF)
set(FUZZTEST_API ON)
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" folder)
include("${folder}/../CerebroConfig.cmake")

# The names under which FuzzTest's build has these.
foreach(target GTest::gtest GTest::gtest_main GTest::gmock GTest::gmock_main
               fuzztest::fuzztest fuzztest::fuzztest_gtest_main)
  string(REGEX REPLACE ".*::" "" name ${target})
  if(TARGET ${target} AND NOT TARGET ${name})
    add_library(${name} ALIAS ${target})
  endif()
endforeach()
