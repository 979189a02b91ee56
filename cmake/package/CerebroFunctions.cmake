# cerebro_add_fuzzer(name sources... [options])
# cerebro_add_fuzz_test(name sources... [options])
#
#   INSTRUMENT libraries...  Links instrumented copies of these targets.
#   SANITIZERS names...      By default CEREBRO_SANITIZERS; or none.
#   CORPUS directory         The saved inputs, which CTest replays.
#   DICTIONARY file          Tokens for the engine.
#   FUZZTEST_API             Lets a fuzz test include "fuzztest/fuzztest.h".
#   PROFILE                  Runs cerebro-analyze after each link.
#   NO_TEST                  Registers nothing with CTest.
#
# Each also adds the target name.fuzz, and joins cerebro.fuzzers and cerebro.ci.
# docs/building.md has the details.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

include("${CMAKE_CURRENT_LIST_DIR}/CerebroInstrumentation.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CerebroLibraryCopies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CerebroFuzzTestApi.cmake")

set(CEREBRO_FUZZ_FOR 1m CACHE STRING
    "The time that the fuzz tests of one program share in its .fuzz target")

set(CEREBRO_CI_FLAGS "" CACHE STRING "More arguments of cerebro-ci, for cerebro.ci")

# Parses and checks the caller's arguments, into arg_*.
macro(_cerebro_parse_arguments)
  set(call "${CMAKE_CURRENT_FUNCTION}(${name})")
  cmake_parse_arguments(PARSE_ARGV 1 arg "FUZZTEST_API;PROFILE;NO_TEST" "CORPUS;DICTIONARY"
                        "INSTRUMENT;SANITIZERS")
  if(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call}: ${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  elseif(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call} has no sources; list them after the name.")
  endif()
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    if(source MATCHES "^[A-Z_]+$")
      message(FATAL_ERROR "${call}: ${source} is no option. The options are "
        "INSTRUMENT, SANITIZERS, CORPUS, DICTIONARY, FUZZTEST_API, PROFILE "
        "and NO_TEST.")
    endif()
  endforeach()
  foreach(library IN LISTS arg_INSTRUMENT)
    if(NOT TARGET ${library})
      message(FATAL_ERROR "${call}: INSTRUMENT ${library} is not a target. "
        "Define the library before this call.")
    endif()
    get_target_property(is_imported ${library} IMPORTED)
    get_target_property(type ${library} TYPE)
    if(is_imported OR type STREQUAL "EXECUTABLE")
      message(FATAL_ERROR "${call}: INSTRUMENT ${library} is not a library that "
        "this project builds. Link it with target_link_libraries() instead.")
    endif()
  endforeach()
  foreach(path CORPUS DICTIONARY)
    if(DEFINED arg_${path})
      get_filename_component(arg_${path} "${arg_${path}}" ABSOLUTE)
      if(NOT EXISTS "${arg_${path}}")
        message(FATAL_ERROR "${call}: the ${path} '${arg_${path}}' does not "
          "exist; create it, or correct the path.")
      endif()
    endif()
  endforeach()
  if(NOT DEFINED arg_SANITIZERS)
    set(arg_SANITIZERS "${CEREBRO_SANITIZERS}")
  endif()
  string(REPLACE "," ";" arg_SANITIZERS "${arg_SANITIZERS}")
  if(arg_SANITIZERS STREQUAL "")
    set(arg_SANITIZERS none)
  endif()
endmacro()

# Has cerebro-analyze write <program>.cerebro.json, where the engine looks.
function(_cerebro_add_profile name)
  if(NOT TARGET Cerebro::analyze)
    message(FATAL_ERROR "${call}: PROFILE needs cerebro-analyze. Install "
      "libclang-dev and build Cerebro again, or drop PROFILE.")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "${call}: PROFILE needs a Ninja or Makefile generator.")
  endif()
  _cerebro_instrumented_targets(targets ${name})
  set_target_properties(${targets} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  set(files "")
  foreach(target IN LISTS targets)
    _cerebro_sources(sources ${target})
    list(FILTER sources INCLUDE REGEX "^/.*\\.(c|cc|cpp|cxx|C)$")
    list(APPEND files ${sources})
  endforeach()
  add_dependencies(${name} Cerebro::analyze)
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND Cerebro::analyze -p "${CMAKE_BINARY_DIR}" ${files} --top 0
            -o "$<TARGET_FILE:${name}>.cerebro.json"
    VERBATIM)
endfunction()

# Warns of the project's libraries that `name` links with no coverage.
function(_cerebro_check_links name)
  get_property(queue TARGET ${name} PROPERTY LINK_LIBRARIES)
  set(seen "")
  set(blind "")
  while(queue)
    list(POP_FRONT queue item)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):([^$>]+)>$" "\\2" item "${item}")
    if(NOT TARGET "${item}" OR item IN_LIST seen OR
       item MATCHES "\\.cerebro_|^absl::|(^|::)g(test|mock)(_main)?$")
      continue()
    endif()
    list(APPEND seen ${item})
    get_target_property(is_imported ${item} IMPORTED)
    get_target_property(type ${item} TYPE)
    if(is_imported)
      continue()
    elseif(type STREQUAL "INTERFACE_LIBRARY")
      get_property(more TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND queue ${more})
      continue()
    endif()
    get_property(options TARGET ${item} PROPERTY COMPILE_OPTIONS)
    get_target_property(is_meant ${item} CEREBRO_UNINSTRUMENTED)
    if(NOT is_meant AND NOT "${options} ${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}"
       MATCHES "fuzzer-no-link|sanitize-coverage")
      list(APPEND blind ${item})
    endif()
  endwhile()
  if(blind AND NOT CMAKE_CXX_COMPILER MATCHES "cerebro-c")
    list(JOIN blind " " blind)
    message(WARNING "${name} links ${blind} with no instrumentation, so the "
      "search cannot see inside. Use INSTRUMENT ${blind} in place of "
      "target_link_libraries(). If it is not under test, set its target "
      "property CEREBRO_UNINSTRUMENTED.")
  endif()
endfunction()

# Calls `command` once the user's directory has had its say.
function(_cerebro_defer command name)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL ${command} [[${name}]])")
endfunction()

# A project's own target of that name wins.
function(_cerebro_add_fuzz_target name)
  set(flags ${CEREBRO_FUZZ_FLAGS})
  list(FILTER flags EXCLUDE REGEX "^-max_total_time=")  # That is for fuzzers.
  if(NOT TARGET ${name}.fuzz)
    add_custom_target(${name}.fuzz
      COMMAND ${name} --fuzz_for=${CEREBRO_FUZZ_FOR} ${flags}
      USES_TERMINAL VERBATIM)
  endif()
endfunction()

# Links the program into the folder of cerebro.fuzzers. Reads the caller's arg_*.
function(_cerebro_add_to_job name)
  set(folder "${CMAKE_BINARY_DIR}/cerebro-fuzzers")
  if(NOT TARGET cerebro.fuzzers)
    file(REMOVE_RECURSE "${folder}")  # It has only links, perhaps to old fuzzers.
    file(MAKE_DIRECTORY "${folder}")
    add_custom_target(cerebro.fuzzers)
  endif()
  if(TARGET Cerebro::ci AND NOT TARGET cerebro.ci)
    add_custom_target(cerebro.ci
      COMMAND Cerebro::ci --state "${CMAKE_BINARY_DIR}/cerebro-state"
              --out "${CMAKE_BINARY_DIR}/cerebro-out" --fuzzers "${folder}" ${CEREBRO_CI_FLAGS}
      WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" USES_TERMINAL VERBATIM)
    add_dependencies(cerebro.ci cerebro.fuzzers Cerebro::ci)
  endif()
  add_custom_target(${name}.link
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE:${name}>" "${folder}/${name}"
    VERBATIM)
  add_dependencies(${name}.link ${name})
  add_dependencies(cerebro.fuzzers ${name}.link)
  if(ARGC GREATER 1)
    file(CREATE_LINK "${ARGV1}" "${folder}/${name}_seed_corpus" SYMBOLIC)
  endif()
  if(DEFINED arg_DICTIONARY)
    file(CREATE_LINK "${arg_DICTIONARY}" "${folder}/${name}.dict" SYMBOLIC)
  endif()
endfunction()

# Reads the caller's arg_*.
function(_cerebro_add_instrumented name)
  _cerebro_defer(_cerebro_check_links ${name})
  _cerebro_instrument(${name} "${arg_SANITIZERS}")
  foreach(library IN LISTS arg_INSTRUMENT)
    _cerebro_copy_library(copy ${library} "${arg_SANITIZERS}")
    _cerebro_link(${name} ${copy})
  endforeach()
  if(arg_PROFILE)
    _cerebro_add_profile(${name})
  endif()
endfunction()

# Leaves the user free to call either form of target_link_libraries().
function(_cerebro_link name)
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES ${ARGN})
endfunction()

function(cerebro_add_fuzzer name)
  _cerebro_parse_arguments()
  if(arg_FUZZTEST_API)
    message(FATAL_ERROR "${call}: FUZZTEST_API is for cerebro_add_fuzz_test.")
  endif()
  _cerebro_find_obstacle(obstacle "${arg_SANITIZERS}")
  if(obstacle)
    message(FATAL_ERROR "${call}: ${obstacle}")
  endif()
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  _cerebro_link(${name} Cerebro::engine)
  _cerebro_add_assertions(${name})
  _cerebro_add_instrumented(${name})

  if(NOT DEFINED arg_CORPUS)
    set(arg_CORPUS "${CMAKE_CURRENT_BINARY_DIR}/${name}.corpus")
    file(MAKE_DIRECTORY "${arg_CORPUS}")
  endif()
  _cerebro_add_to_job(${name} "${arg_CORPUS}")
  set(dictionary "")
  if(DEFINED arg_DICTIONARY)
    set(dictionary "-dict=${arg_DICTIONARY}")
  endif()
  # A finding goes into the corpus, so the test fails until the bug is fixed.
  add_custom_target(${name}.fuzz
    COMMAND ${name} ${dictionary} "-artifact_prefix=${arg_CORPUS}/"
            -report_slow_units=0 ${CEREBRO_FUZZ_FLAGS} "${arg_CORPUS}"
    USES_TERMINAL VERBATIM)
  if(NOT arg_NO_TEST)
    # With this, the test has something to run while the corpus is empty.
    set(empty "${CMAKE_CURRENT_BINARY_DIR}${CMAKE_FILES_DIRECTORY}/empty-input")
    file(TOUCH "${empty}")
    add_test(NAME ${name}.regression
             COMMAND ${name} -regress=1 -timeout=20 "${empty}" "${arg_CORPUS}")
  endif()
endfunction()

function(_cerebro_find_googletest user)
  if(NOT TARGET GTest::gtest_main)
    find_package(GTest QUIET)
  endif()
  if(NOT TARGET GTest::gtest_main)
    message(FATAL_ERROR "${user} needs GoogleTest. Install libgtest-dev, or "
      "define GTest::gtest_main before this call.")
  endif()
endfunction()

function(cerebro_add_fuzz_test name)
  _cerebro_parse_arguments()
  _cerebro_find_googletest("${call}")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  if(arg_FUZZTEST_API OR FUZZTEST_API)
    _cerebro_fuzztest_libraries(libraries)
    _cerebro_link(${name} ${libraries})
  endif()
  _cerebro_link(${name} Cerebro::fuzz_test GTest::gtest_main)
  _cerebro_add_assertions(${name})

  set(obstacle "")
  if(CEREBRO_INSTRUMENT)
    _cerebro_find_obstacle(obstacle "${arg_SANITIZERS}")
  endif()
  if(obstacle)
    message(WARNING "${call}: ${obstacle} Until then it replays inputs and tries "
      "generated values, but has no --fuzz. -DCEREBRO_INSTRUMENT=OFF accepts that.")
  endif()
  if(CEREBRO_INSTRUMENT AND NOT obstacle)
    _cerebro_add_instrumented(${name})
    _cerebro_defer(_cerebro_add_fuzz_target ${name})
    _cerebro_add_to_job(${name})
  else()
    _cerebro_link(${name} ${arg_INSTRUMENT})
    # Debug information has the enumerators that the compiler cannot list.
    target_compile_options(${name} PRIVATE -g)
  endif()

  if(NOT DEFINED arg_CORPUS)
    set(arg_CORPUS "${CMAKE_CURRENT_SOURCE_DIR}/fuzz-data")
  endif()
  target_compile_definitions(${name} PRIVATE
    "CEREBRO_FUZZ_DATA_DIR=\"${arg_CORPUS}\""
    "CEREBRO_FUZZ_DICTIONARY=\"${arg_DICTIONARY}\"")
  if(NOT arg_NO_TEST)
    include(GoogleTest)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
endfunction()

cmake_policy(POP)
