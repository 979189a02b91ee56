cerebro_add_part(corpus
  SOURCES corpus.cc corpus_directory.cc merge_control_file.cc
          merge_selection.cc seed_list.cc
  DEPS mutate schedule process)
