# How Cerebro's own parts are declared.

# The folder of analyzer/binary that knows the processor; empty if none does.
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(CEREBRO_PROCESSOR ${CMAKE_SYSTEM_PROCESSOR})
endif()

add_library(cerebro_common INTERFACE)
target_include_directories(cerebro_common INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(cerebro_common SYSTEM INTERFACE ${CEREBRO_LIBRARY_HEADERS})
# The last two make a seed give the same run on each processor.
target_compile_options(cerebro_common INTERFACE
  -Wall -Wextra -fsigned-char -ffp-contract=off)
# Abseil's own checks would run code that SealArchive.cmake takes for dead.
target_compile_definitions(cerebro_common INTERFACE NDEBUG)
target_link_libraries(cerebro_common INTERFACE
  ${CEREBRO_ABSEIL} ${CEREBRO_LIBMD} pthread ${CMAKE_DL_LIBS})

# Declares cerebro_<name>, whose precompiled headers save a target with the same
# settings two fifths of its time.
function(cerebro_precompile name settings)
  set(source ${PROJECT_BINARY_DIR}/precompiled.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(cerebro_${name} OBJECT ${source})
  target_link_libraries(cerebro_${name} PRIVATE ${settings})
  target_precompile_headers(cerebro_${name} PRIVATE
    <algorithm> <atomic> <map> <memory> <optional> <string> <vector>
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
    <absl/functional/function_ref.h> <absl/status/statusor.h>
    <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/strings/str_split.h>
    <absl/types/span.h> ${ARGN})
endfunction()

# The engine stays uninstrumented whatever flags the enclosing build sets. With
# a PLT, a hook's first call of libc would take kilobytes of the target's stack.
add_library(cerebro_part_settings INTERFACE)
target_link_libraries(cerebro_part_settings INTERFACE cerebro_common)
target_compile_options(cerebro_part_settings INTERFACE
  -fno-exceptions -fno-sanitize=all -fno-lto -fno-semantic-interposition
  -fno-math-errno -fno-plt -ffunction-sections -fdata-sections)
if(CEREBRO_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr)
  # The engine reads all of the program's data, and so between its own globals.
  target_compile_options(cerebro_part_settings INTERFACE
    ${sanitizers} --param=asan-globals=0 -fno-sanitize-recover=all
    -D_GLIBCXX_ASSERTIONS -Og -g1 -w)
  target_link_options(cerebro_part_settings INTERFACE ${sanitizers})
endif()
cerebro_precompile(part_headers cerebro_part_settings)

# For a library or tool that is never in a hot loop.
add_library(cerebro_tool_settings INTERFACE)
target_link_libraries(cerebro_tool_settings INTERFACE cerebro_common)
target_compile_options(cerebro_tool_settings INTERFACE
  -fno-exceptions $<$<CONFIG:Release>:-O1>)
cerebro_precompile(tool_headers cerebro_tool_settings <nlohmann/json.hpp>)

function(cerebro_compile_as kind target)
  target_link_libraries(${target} PRIVATE cerebro_${kind}_settings)
  target_precompile_headers(${target} REUSE_FROM cerebro_${kind}_headers)
endfunction()

# cerebro_add_part(name [FUZZ_TEST_ONLY] SOURCES ... [DEPS ...])
#
# Declares the static library cerebro_<name> as a part of libcerebro_engine.a and
# libcerebro_fuzz_test.a, or only of the latter. Tests and tools link the parts
# directly.
function(cerebro_add_part name)
  cmake_parse_arguments(PART "FUZZ_TEST_ONLY" "" "SOURCES;DEPS" ${ARGN})
  add_library(cerebro_${name} STATIC ${PART_SOURCES})
  list(TRANSFORM PART_DEPS PREPEND cerebro_)
  target_link_libraries(cerebro_${name} PUBLIC cerebro_common ${PART_DEPS})
  cerebro_compile_as(part cerebro_${name})
  set_property(GLOBAL APPEND PROPERTY CEREBRO_FUZZ_TEST_PARTS cerebro_${name})
  if(NOT PART_FUZZ_TEST_ONLY)
    set_property(GLOBAL APPEND PROPERTY CEREBRO_PARTS cerebro_${name})
  endif()
endfunction()

# cerebro_add_objects(name sources...)
#
# Declares objects that replace parts of the C or C++ runtime. They go into
# libcerebro_engine.a and nowhere else.
function(cerebro_add_objects name)
  add_library(cerebro_${name} OBJECT ${ARGN})
  target_include_directories(cerebro_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(cerebro_${name} PRIVATE
    -Wall -Wextra -O2 -fno-builtin -fno-exceptions -fno-sanitize=all -fno-lto -fno-plt)
endfunction()
