add_library(cerebro_test_support STATIC build.cc process.cc temp_dir.cc)
target_link_libraries(cerebro_test_support PUBLIC cerebro_common)
target_compile_options(cerebro_test_support PRIVATE -O0)
target_compile_definitions(cerebro_test_support PRIVATE
  ENGINE_ARCHIVE="$<TARGET_PROPERTY:Cerebro::engine,IMPORTED_LOCATION>"
  IS_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>
  SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
  CACHE_ROOT="${PROJECT_BINARY_DIR}/test-programs")
if(NOT CEREBRO_SANITIZE)
  add_dependencies(cerebro_test_support cerebro_engine_archive)
endif()
