cerebro_add_part(corpus
  SOURCES corpus.cc corpus_directory.cc input_files.cc
          merge_control_file.cc merge_selection.cc seed_writer.cc
  DEPS exec mutate schedule process)
