cerebro_add_test(compiler_test SOURCES compiler_test.cc
                 LIBS cerebro_compiler cerebro_test_support)
target_compile_definitions(compiler_test PRIVATE
  CEREBRO_CC="$<TARGET_FILE:cerebro-cc>")
add_dependencies(compiler_test cerebro-cc)
