# Chooses the flags that instrument a target, and applies them.

include_guard(GLOBAL)

set(CEREBRO_SANITIZERS "address;undefined" CACHE STRING
    "Sanitizers for fuzzers and fuzz tests that name none; or none")
option(CEREBRO_INSTRUMENT
       "Build fuzz tests with coverage instrumentation and sanitizers" ON)
option(CEREBRO_ASSERTIONS
       "Turn on the standard library's assertions in fuzzers and fuzz tests" ON)

# Sets `result` to their macros, less those that the project has a word on. They
# change no layout, so other code can do without.
function(_cerebro_assertion_macros result)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  get_directory_property(options COMPILE_OPTIONS)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  set(own "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${definitions} ${options} ${ARGN}")
  set(macros "")
  if(CEREBRO_ASSERTIONS AND NOT own MATCHES "_GLIBCXX_ASSERTIONS")
    list(APPEND macros _GLIBCXX_ASSERTIONS)
  endif()
  if(CEREBRO_ASSERTIONS AND NOT own MATCHES "_LIBCPP_HARDENING_MODE")
    list(APPEND macros _LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE)
  endif()
  set(${result} ${macros} PARENT_SCOPE)
endfunction()

# ARGN is more of the project's settings.
function(_cerebro_add_assertions target)
  _cerebro_assertion_macros(macros ${ARGN})
  target_compile_definitions(${target} PRIVATE ${macros})
endfunction()

function(_cerebro_coverage_flags result language)
  if(CMAKE_${language}_COMPILER_ID MATCHES "Clang")
    set(${result} -fsanitize=fuzzer-no-link PARENT_SCOPE)
    return()
  endif()
  # An inlined string compare shows the solver nothing.
  set(flags memcmp strcmp strncmp strcasecmp strncasecmp strstr)
  list(TRANSFORM flags PREPEND -fno-builtin-)
  set(${result} -fsanitize-coverage=trace-pc,trace-cmp ${flags} PARENT_SCOPE)
endfunction()

function(_cerebro_sanitizer_flags result sanitizers)
  set(flags "")
  if(NOT sanitizers STREQUAL "none")
    list(JOIN sanitizers "," joined)
    set(flags -fsanitize=${joined} -fno-sanitize-recover=all)
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Sets `result` to whether the compiler makes `target_type` with `flags`. Only
# success is cached, so that installing what is missing is enough.
function(_cerebro_try result language target_type flags)
  string(MAKE_C_IDENTIFIER "CEREBRO_${language}_ACCEPTS${flags}" known)
  if(NOT ${known})
    set(directory "${CMAKE_BINARY_DIR}${CMAKE_FILES_DIRECTORY}/CerebroCheck")
    set(source "${directory}/check.c")
    if(language STREQUAL "CXX")
      string(APPEND source c)
    endif()
    file(WRITE "${source}" "int main(void) { return 0; }\n")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE ${target_type})
    set(link_flags "")
    if(target_type STREQUAL "EXECUTABLE")
      set(link_flags ${flags})
    endif()
    try_compile(${known} "${directory}" "${source}"
                COMPILE_DEFINITIONS ${flags} LINK_OPTIONS ${link_flags})
  endif()
  set(${result} ${${known}} PARENT_SCOPE)
endfunction()

function(_cerebro_languages result)
  set(languages "")
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_LOADED)
      list(APPEND languages ${language})
    endif()
  endforeach()
  set(${result} ${languages} PARENT_SCOPE)
endfunction()

# Sets `result` to why the compilers cannot instrument, or to nothing.
function(_cerebro_find_obstacle result sanitizers)
  set(${result} "" PARENT_SCOPE)
  _cerebro_sanitizer_flags(sanitize "${sanitizers}")
  _cerebro_languages(languages)
  foreach(language IN LISTS languages)
    set(compiler "${CMAKE_${language}_COMPILER}")
    _cerebro_coverage_flags(coverage ${language})
    list(GET coverage 0 coverage)
    _cerebro_try(works ${language} STATIC_LIBRARY "${coverage}")
    if(NOT works)
      string(CONCAT text
        "${compiler} cannot instrument code for fuzzing: it refuses "
        "${coverage}. Use Clang 14 or GCC 12, or later: configure a new build "
        "directory with CC=clang CXX=clang++.")
      set(${result} "${text}" PARENT_SCOPE)
      return()
    endif()
    if(sanitize)
      _cerebro_try(works ${language} EXECUTABLE "${sanitize}")
    endif()
    if(NOT works)
      list(GET sanitize 0 sanitize)
      string(CONCAT text
        "${compiler} cannot build with ${sanitize}. Check the names, and that "
        "their runtime is installed (for Clang on Debian, libclang-rt-dev). "
        "SANITIZERS or -DCEREBRO_SANITIZERS= chooses others, or none.")
      set(${result} "${text}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(_cerebro_instrument target sanitizers)
  _cerebro_sanitizer_flags(sanitize "${sanitizers}")
  _cerebro_languages(languages)
  foreach(language IN LISTS languages)
    _cerebro_coverage_flags(coverage ${language})
    # With no build type, nothing else turns the optimiser on.
    set(flags ${coverage} ${sanitize} -g -fno-omit-frame-pointer $<$<CONFIG:>:-O1>)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
  endforeach()
  # Link-time optimisation would merge instrumented code with the rest.
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_options(${target} PRIVATE ${sanitize})
endfunction()
