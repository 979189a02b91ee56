cerebro_add_part(mutate
  SOURCES byte_edits.cc dictionary_file.cc mutator.cc record_edits.cc
          text_edits.cc token_edits.cc
          dictionary.cc
  DEPS structure)
