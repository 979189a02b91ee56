cerebro_add_part(solve
  SOURCES byte_loops.cc colouring.cc compare_plan.cc compare_solver.cc
          extrapolation.cc indirect_operands.cc operand_matches.cc
  DEPS mutate)
