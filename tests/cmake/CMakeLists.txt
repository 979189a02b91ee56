cerebro_add_test(adoption_test SOURCES adoption_test.cc fetch_test.cc
  LIBS cerebro_test_support)
target_compile_definitions(adoption_test PRIVATE
  BUILD_ROOT="${PROJECT_BINARY_DIR}"
  CMAKE="${CMAKE_COMMAND}"
  CPACK="${CMAKE_CPACK_COMMAND}"
  CTEST="${CMAKE_CTEST_COMMAND}")
