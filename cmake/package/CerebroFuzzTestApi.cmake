# FuzzTest's CMake functions and targets. docs/from-fuzztest.md has the details.

include_guard(GLOBAL)

# FuzzTest brings GoogleTest and Abseil along, and suites count on that. Sets
# `result` to the targets for all three, as far as they can be found.
function(_cerebro_fuzztest_libraries result)
  get_directory_property(before IMPORTED_TARGETS)
  _cerebro_find_googletest("FuzzTest's API")
  if(NOT TARGET absl::strings)
    find_package(absl CONFIG QUIET)
  endif()
  get_directory_property(found IMPORTED_TARGETS)
  foreach(target IN LISTS found)
    if(NOT target IN_LIST before)
      set_property(TARGET ${target} PROPERTY IMPORTED_GLOBAL TRUE)
    endif()
  endforeach()
  set(targets Cerebro::fuzztest_api)
  foreach(target GTest::gmock GTest::gtest absl::flags_reflection absl::flat_hash_map
                 absl::flat_hash_set absl::random_bit_gen_ref absl::random_random
                 absl::statusor absl::str_format absl::strings absl::time)
    if(TARGET ${target})
      list(APPEND targets ${target})
    endif()
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# Defines the targets that FuzzTest's own build has, for a project that asks.
function(_cerebro_add_fuzztest_targets)
  if(TARGET fuzztest::fuzztest)
    return()
  endif()
  _cerebro_fuzztest_libraries(libraries)
  foreach(name fuzztest fuzztest_core fuzztest_macros domain domain_core
               googletest_fixture_adapter init_fuzztest fuzztest_gtest_main)
    add_library(fuzztest::${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(fuzztest::${name} INTERFACE ${libraries})
  endforeach()
  target_link_libraries(fuzztest::fuzztest_gtest_main INTERFACE GTest::gtest_main)
endfunction()

# The real ones win, whichever come first.
if(COMMAND link_fuzztest)
  return()
endif()

function(link_fuzztest name)
  _cerebro_fuzztest_libraries(libraries)
  _cerebro_link(${name} ${libraries} GTest::gtest_main)
  get_target_property(type ${name} TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    list(TRANSFORM libraries REPLACE ".+" "$<LINK_ONLY:\\0>")
    set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()
  _cerebro_add_assertions(${name})
endfunction()

function(link_fuzztest_core name)
  link_fuzztest(${name})
endfunction()

# In fuzzing mode, instruments all of the caller's folder and those below it.
function(fuzztest_setup_fuzzing_flags)
  if(NOT FUZZTEST_FUZZING_MODE AND NOT FUZZTEST_COMPATIBILITY_MODE)
    return()
  endif()
  _cerebro_find_obstacle(obstacle address)
  if(obstacle)
    message(FATAL_ERROR "fuzztest_setup_fuzzing_flags: ${obstacle}")
  endif()
  _cerebro_assertion_macros(macros)
  list(APPEND macros FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION ADDRESS_SANITIZER)
  list(TRANSFORM macros PREPEND -D)
  _cerebro_languages(languages)
  foreach(language IN LISTS languages)
    _cerebro_coverage_flags(flags ${language})
    list(APPEND flags -g -fsanitize=address ${macros})
    list(JOIN flags " " flags)
    set(CMAKE_${language}_FLAGS "${CMAKE_${language}_FLAGS} ${flags}" PARENT_SCOPE)
  endforeach()
  # Unlike those flags, this comes behind the build type's.
  add_compile_options(-UNDEBUG)
endfunction()
