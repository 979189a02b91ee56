cerebro_add_test(ci_test SOURCES ci_test.cc project_test.cc
  LIBS cerebro_records cerebro_test_support)
add_dependencies(ci_test cerebro-ci)
target_compile_definitions(ci_test PRIVATE CI_PATH="${PROJECT_BINARY_DIR}/bin/cerebro-ci")
