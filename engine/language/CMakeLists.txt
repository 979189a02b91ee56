cerebro_add_part(language
  SOURCES acceptance.cc follow_sets.cc gaps.cc generator.cc keyword_finder.cc sentence.cc
  DEPS feedback mutate)
