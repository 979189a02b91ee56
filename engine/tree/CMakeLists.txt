cerebro_add_part(tree
  SOURCES harvest.cc padding.cc sampler.cc seed_picker.cc snippets.cc
          source_tree.cc
  DEPS search watch)
