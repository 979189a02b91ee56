# The libraries that Cerebro uses, and how its own parts are declared.

find_package(absl QUIET)
find_package(nlohmann_json 3 QUIET)
find_library(CEREBRO_LIBMD libmd.a)
find_library(CEREBRO_LIBZ libz.a)
find_library(CEREBRO_LIBCAPSTONE libcapstone.a)
find_library(CEREBRO_LIBDW libdw.a)
find_library(CEREBRO_LIBELF libelf.a)
find_library(CEREBRO_LIBIBERTY libiberty.a)
find_path(CEREBRO_UTFCPP utf8cpp/utf8.h)
if(NOT absl_FOUND OR NOT nlohmann_json_FOUND OR NOT CEREBRO_LIBMD OR NOT CEREBRO_UTFCPP
   OR NOT CEREBRO_LIBZ OR NOT CEREBRO_LIBCAPSTONE OR NOT CEREBRO_LIBDW
   OR NOT CEREBRO_LIBELF OR NOT CEREBRO_LIBIBERTY)
  message(FATAL_ERROR
    "Cerebro needs Abseil, nlohmann-json, libmd, utfcpp, zlib, Capstone, "
    "elfutils and libiberty. "
    "On Debian or Ubuntu run:\n"
    "  apt-get install libabsl-dev nlohmann-json3-dev libmd-dev libutfcpp-dev "
    "zlib1g-dev libcapstone-dev libdw-dev libiberty-dev")
endif()

add_library(cerebro_common INTERFACE)
target_include_directories(cerebro_common INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(cerebro_common SYSTEM INTERFACE ${CEREBRO_UTFCPP})
target_compile_options(cerebro_common INTERFACE -Wall -Wextra)
target_link_libraries(cerebro_common INTERFACE
  absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::span
  absl::status absl::statusor absl::str_format absl::strings
  nlohmann_json::nlohmann_json ${CEREBRO_LIBMD} ${CMAKE_DL_LIBS})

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
  # The engine stays uninstrumented whatever flags the enclosing build sets.
  target_compile_options(cerebro_${name} PRIVATE
    -fno-exceptions -fno-sanitize=all -fno-lto -fno-semantic-interposition
    -fno-math-errno -ffunction-sections -fdata-sections)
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
    -Wall -Wextra -O2 -fno-builtin -fno-exceptions -fno-sanitize=all -fno-lto)
endfunction()
