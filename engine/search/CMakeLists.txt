cerebro_add_part(search
  SOURCES custom_mutants.cc evaluator.cc fuzz_loop.cc known_program.cc
          search_state.cc solve_stage.cc tracer.cc
  DEPS corpus flags report fleet)
