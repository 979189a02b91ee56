# A project that uses Cerebro. It is built by itself:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX     an installed Cerebro
#   cmake -S . -B build -DCEREBRO_GIT_URL=URL          or one to fetch

cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES CXX)
enable_testing()

if(CEREBRO_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Cerebro GIT_REPOSITORY "${CEREBRO_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Cerebro)
else()
  find_package(Cerebro 0.1 REQUIRED)
endif()

add_subdirectory(url)

option(WITH_PROFILE "Measure the source with cerebro-analyze" OFF)
if(WITH_PROFILE)
  set(profile PROFILE)
endif()

cerebro_add_fuzzer(url_fuzzer url_fuzzer.cc
  INSTRUMENT url CORPUS corpus DICTIONARY url.dict ${profile})
cerebro_add_fuzz_test(url_test url_test.cc INSTRUMENT url)
