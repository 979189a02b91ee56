file(GLOB stages CONFIGURE_DEPENDS stages/*.cc)
cerebro_add_part(search
  SOURCES custom_mutants.cc evaluator.cc fuzz_loop.cc known_program.cc mender.cc
          reducer.cc
          search_log.cc search_state.cc seed_loader.cc start_state.cc tracer.cc
          block_worth.cc climber.cc edge_set.cc known_code.cc
          ${stages}
  DEPS corpus flags report solve)
