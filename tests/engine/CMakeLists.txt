# Under other names, so that the test can compare them with libm's.
add_library(renamed_math OBJECT ${PROJECT_SOURCE_DIR}/engine/base/private_math.cc)
foreach(name exp floor round log log1p log2 lround nan nanf pow)
  target_compile_definitions(renamed_math PRIVATE ${name}=own_${name})
endforeach()

cerebro_add_test(engine_test
  SOURCES aim/diff_test.cc
          base/base_test.cc base/private_math_test.cc corpus/corpus_test.cc
          detect/detect_test.cc
          feedback/feedback_test.cc fleet/member_mirror_test.cc
          fleet/seed_exchange_test.cc heap/shadow_test.cc
          language/gaps_test.cc language/sentence_test.cc
          mutate/mutate_test.cc solve/solve_test.cc
          structure/checksums_test.cc structure/structure_test.cc
          process/exit_status_test.cc process/input_ring_test.cc
          report/bug_signature_test.cc
          report/status_line_test.cc schedule/schedule_test.cc
          schedule/slow_inputs_test.cc tree/tree_test.cc
  LIBS cerebro_fleet renamed_math)

# These make their process a worker.
cerebro_add_test(worker_test SOURCES exec/executor_test.cc search/search_test.cc
  LIBS cerebro_search cerebro_test_support)

cerebro_add_test(puzzle_test
  SOURCES search/energy_test.cc search/opening_test.cc
          search/puzzle_test.cc search/reduce_test.cc
  LIBS cerebro_structure cerebro_test_support)
if(TARGET cerebro-analyze)
  add_dependencies(puzzle_test cerebro-analyze)
  target_compile_definitions(puzzle_test PRIVATE
    CEREBRO_ANALYZE="$<TARGET_FILE:cerebro-analyze>")
endif()

if(CMAKE_CROSSCOMPILING)
  return()
endif()

cerebro_add_test(campaign_test
  SOURCES aim/aim_test.cc aim/placing_test.cc baseline/baseline_test.cc
          fleet/fleet_test.cc run_dir/run_dir_test.cc
  LIBS cerebro_records cerebro_test_support)
add_dependencies(campaign_test cerebro-report)
target_compile_definitions(campaign_test PRIVATE
  REPORTER_PATH="$<TARGET_FILE:cerebro-report>")
