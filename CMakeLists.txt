cmake_minimum_required(VERSION 3.20)
project(Cerebro VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "An in-process, coverage-guided fuzzing engine")

include(cmake/package/CerebroFunctions.cmake)
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
enable_language(C)
enable_language(CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/Libraries.cmake)

add_subdirectory(sancov-hooks)
add_subdirectory(analyzer)
add_subdirectory(engine)
add_subdirectory(tools/compiler)
include(cmake/Packaging.cmake)
add_subdirectory(reporter)

if(BUILD_TESTING)
  enable_testing()
  include(cmake/Testing.cmake)
  add_subdirectory(harness-examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
