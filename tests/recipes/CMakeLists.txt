cerebro_add_test(recipes_test SOURCES builds_test.cc services_test.cc LIBS e2e_fixture)
target_compile_definitions(recipes_test PRIVATE
  BUILD_ROOT="${PROJECT_BINARY_DIR}" CPACK="${CMAKE_CPACK_COMMAND}")
