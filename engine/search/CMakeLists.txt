file(GLOB stages CONFIGURE_DEPENDS stages/*.cc)
cerebro_add_part(search
  SOURCES climber.cc mutant_source.cc fuzz_loop.cc havoc.cc keeper.cc
          known_program.cc repairer.cc observation_store.cc search_log.cc
          search_state.cc seed_loader.cc slice.cc start_state.cc deterministic_stage.cc
          trial_stage.cc
          aiming/aimer.cc aiming/byte_roles.cc aiming/goal.cc
          ${stages}
  DEPS corpus language report run solve)
