file(GLOB stages CONFIGURE_DEPENDS stages/*.cc)
cerebro_add_part(search
  SOURCES custom_mutants.cc evaluator.cc fast_paths.cc fuzz_loop.cc
          known_program.cc mender.cc reducer.cc
          search_log.cc search_state.cc seed_loader.cc start_state.cc tracer.cc
          block_worth.cc climber.cc edge_set.cc observation_store.cc slow_edits.cc
          aiming/aimer.cc aiming/byte_roles.cc aiming/goal.cc aiming/probe.cc
          ${stages}
  DEPS aim corpus flags report solve)
