if(NOT TARGET cerebro-analyze)
  return()
endif()

cerebro_add_test(source_analyzer_test
  SOURCES command_test.cc constructs_test.cc LIBS cerebro_source)
add_dependencies(source_analyzer_test cerebro-analyze)
target_compile_definitions(source_analyzer_test PRIVATE
  ANALYZER_PATH="$<TARGET_FILE:cerebro-analyze>"
  CXX_PATH="${CMAKE_CXX_COMPILER}"
  NM_PATH="${CMAKE_NM}")
