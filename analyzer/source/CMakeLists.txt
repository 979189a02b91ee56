# cerebro-analyze. Nothing here is linked into a fuzzer.

# The newest libclang that has its headers, unless CEREBRO_LIBCLANG_ROOT names
# an LLVM installation.
file(GLOB llvm_roots /usr/lib/llvm-1[4-9] /usr/lib/llvm-[2-9][0-9])
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_path(CEREBRO_LIBCLANG_INCLUDE_DIR clang-c/Index.h
  HINTS ${CEREBRO_LIBCLANG_ROOT} ${llvm_roots} PATH_SUFFIXES include)
if(CEREBRO_LIBCLANG_INCLUDE_DIR)
  cmake_path(GET CEREBRO_LIBCLANG_INCLUDE_DIR PARENT_PATH llvm_root)
  find_library(CEREBRO_LIBCLANG clang HINTS ${llvm_root} PATH_SUFFIXES lib lib64)
endif()
if(NOT CEREBRO_LIBCLANG_INCLUDE_DIR OR NOT CEREBRO_LIBCLANG)
  message(STATUS
    "cerebro-analyze is left out: libclang 14 or later was not found. Install "
    "libclang-dev, or set CEREBRO_LIBCLANG_ROOT. Fuzzing works without it.")
  return()
endif()

add_library(cerebro_source STATIC
  body.cc
  compile_database.cc
  cursor.cc
  files.cc
  linker.cc
  names.cc
  options.cc
  parse_job.cc
  report.cc
  special_members.cc
  token_metrics.cc
  translation_unit.cc
  unit_analyzer.cc
  unit_summary.cc
  workers.cc)
target_include_directories(cerebro_source SYSTEM PUBLIC
  ${CEREBRO_LIBCLANG_INCLUDE_DIR})
cerebro_compile_as(tool cerebro_source)
target_link_libraries(cerebro_source PUBLIC
  cerebro_model ${CEREBRO_LIBCLANG})

add_executable(cerebro-analyze main.cc)
target_compile_definitions(cerebro-analyze PRIVATE
  CEREBRO_VERSION="${PROJECT_VERSION}")
target_link_libraries(cerebro-analyze PRIVATE cerebro_source)
set_target_properties(cerebro-analyze PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cerebro-analyze RUNTIME DESTINATION bin)
