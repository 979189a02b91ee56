add_library(e2e_fixture OBJECT fixture.cc)
target_link_libraries(e2e_fixture PUBLIC cerebro_test_support GTest::gmock)
target_compile_options(e2e_fixture PRIVATE -O0)

cerebro_add_test(e2e_test
  SOURCES fast_heap/fast_heap_test.cc fast_heap/kept_heap_test.cc
          flags_test.cc interface_test.cc
          link_test.cc modes_test.cc portability_test.cc rules_test.cc
          seeds_from_test.cc
  LIBS e2e_fixture)

cerebro_add_test(differential_test LABEL differential
  SOURCES differential/bugs_test.cc differential/habits_test.cc
          differential/scripts_test.cc
  LIBS e2e_fixture)

cerebro_add_test(detect_test
  SOURCES detect/alloc_test.cc detect/growth_test.cc detect/modes_test.cc
          detect/uninit_test.cc
  LIBS e2e_fixture)

file(GLOB sources CONFIGURE_DEPENDS findings/*.cc)
cerebro_add_test(findings_test SOURCES ${sources} LIBS e2e_fixture)
foreach(test detect_test findings_test)
  add_dependencies(${test} cerebro-report)
  target_compile_definitions(${test} PRIVATE
    REPORTER_PATH="$<TARGET_FILE:cerebro-report>")
endforeach()

cerebro_add_test(programs_test
  SOURCES programs/loop_test.cc programs/sandbox_test.cc programs/verdicts_test.cc
  LIBS cerebro_program e2e_fixture)
add_dependencies(programs_test cerebro-cc cerebro-c++ cerebro-ci cerebro-report cerebro-run)
