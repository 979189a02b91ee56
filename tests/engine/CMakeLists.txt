cerebro_add_test(engine_test
  SOURCES corpus_test.cc feedback_test.cc mutate_test.cc schedule_test.cc
  LIBS cerebro_fleet cerebro_feedback cerebro_mutate cerebro_schedule)

cerebro_add_test(puzzle_test SOURCES puzzle_test.cc LIBS cerebro_test_support)
if(TARGET cerebro-analyze)
  add_dependencies(puzzle_test cerebro-analyze)
  target_compile_definitions(puzzle_test PRIVATE
    CEREBRO_ANALYZE="$<TARGET_FILE:cerebro-analyze>")
endif()
