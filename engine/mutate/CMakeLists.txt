cerebro_add_part(mutate
  SOURCES byte_edits.cc colouring.cc compare_solver.cc dictionary_file.cc
          mutator.cc operand_matches.cc text_edits.cc token_edits.cc vocabulary.cc
  DEPS base hooks)
