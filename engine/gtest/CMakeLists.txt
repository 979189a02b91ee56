# What libcerebro_fuzz_test.a has beyond the engine.
cerebro_add_part(gtest FUZZ_TEST_ONLY
  SOURCES
    command_line.cc data/orphans.cc data/saved_inputs.cc data/settings.cc
    data/signature.cc data/user_files.cc entry.cc modes/fuzzer_mode.cc
    modes/harvest.cc modes/input_mode.cc modes/saved_files.cc
    modes/starting_inputs.cc modes/test_mode.cc one_test.cc schedule/results.cc
    schedule/test_scheduler.cc run/argument_format.cc run/board.cc run/death_tests.cc
    run/failure.cc run/fixture.cc run/helper.cc run/narration.cc run/sandbox.cc
    run/subject.cc run/summary.cc run/tallies.cc
    search/editor.cc search/proposer.cc search/sampler.cc
    shrink/linked.cc shrink/numbers.cc shrink/shrinker.cc shrink/texts.cc
    shrink/trial.cc values/canonical.cc values/debug_info.cc values/delivery.cc
    values/drafts.cc values/encoding.cc values/enumerators.cc values/generator.cc
    values/language.cc values/listing.cc values/literals.cc values/names.cc
    values/pattern.cc values/phrase.cc values/pool.cc values/scalar_literals.cc
    values/type.cc values/type_tree.cc values/versions.cc
  DEPS driver)
target_include_directories(cerebro_gtest PUBLIC include)
install(DIRECTORY include/cerebro DESTINATION include)
