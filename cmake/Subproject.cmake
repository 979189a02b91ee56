# Cerebro inside another project, through FetchContent or add_subdirectory().
#
# The engine gets a build directory of its own, so that the project's build
# type, sanitizers, coverage flags and standard library do not reach it, and
# its dependencies and targets do not reach the project.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND
   CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12 AND
   NOT CMAKE_CXX_COMPILER_ARG1)
  set(CEREBRO_ENGINE_COMPILER "${CMAKE_CXX_COMPILER}" CACHE FILEPATH
      "The C++ compiler that builds Cerebro itself")
endif()
find_program(CEREBRO_ENGINE_COMPILER NAMES g++ clang++ c++
             DOC "The C++ compiler that builds Cerebro itself" REQUIRED)

set(build "${PROJECT_BINARY_DIR}/release")
string(REPLACE "Ninja Multi-Config" "Ninja" generator "${CMAKE_GENERATOR}")
set(clean_environment "${CMAKE_COMMAND}" -E env
    --unset=CC --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
    --unset=CMAKE_TOOLCHAIN_FILE --unset=MAKEFLAGS)
set(fetch_options "")
foreach(name CEREBRO_MIRROR CEREBRO_DOWNLOADS)
  if(${name})
    list(APPEND fetch_options "-D${name}=${${name}}")
  endif()
endforeach()
message(STATUS "Configuring Cerebro in ${build}")
execute_process(
  COMMAND ${clean_environment} "${CMAKE_COMMAND}"
    -S "${PROJECT_SOURCE_DIR}" -B "${build}" -G "${generator}"
    -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
    "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
    "-DCMAKE_CXX_COMPILER=${CEREBRO_ENGINE_COMPILER}"
    "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
    "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" ${fetch_options}
  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Cerebro cannot be built with ${CEREBRO_ENGINE_COMPILER} "
    "(-DCEREBRO_ENGINE_COMPILER= names another):\n${errors}")
endif()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(build_targets ${clean_environment} "${CMAKE_COMMAND}" --build "${build}"
    --parallel ${cores} --target)

add_custom_target(cerebro_archives
  COMMAND ${build_targets} cerebro_engine_archive cerebro_fuzz_test_archive
  BYPRODUCTS "${build}/libcerebro_engine.a" "${build}/libcerebro_fuzz_test.a"
  COMMENT "Building Cerebro" USES_TERMINAL VERBATIM)
include("${CMAKE_CURRENT_LIST_DIR}/package/CerebroTargets.cmake")
_cerebro_import_targets("${build}" "${PROJECT_SOURCE_DIR}/engine/gtest/include")
add_dependencies(Cerebro::engine cerebro_archives)
add_dependencies(Cerebro::fuzz_test cerebro_archives)
if(FUZZTEST_API)
  enable_language(CXX)
  _cerebro_add_fuzztest_targets()
endif()

# Builds the program cerebro-<name> as `target`, and imports it.
function(_cerebro_add_tool name target)
  add_custom_target(${target}
    COMMAND ${build_targets} cerebro-${name}
    BYPRODUCTS "${build}/bin/cerebro-${name}"
    COMMENT "Building cerebro-${name}" USES_TERMINAL VERBATIM)
  # Two builds at once in one directory would collide.
  add_dependencies(${target} cerebro_archives)
  _cerebro_import_tool(${name} "${build}/bin")
  add_dependencies(Cerebro::${name} ${target})
endfunction()

_cerebro_add_tool(ci cerebro_ci)
load_cache("${build}" READ_WITH_PREFIX inner_ CEREBRO_LIBCLANG)
if(inner_CEREBRO_LIBCLANG)
  _cerebro_add_tool(analyze cerebro_analyzer)
endif()
