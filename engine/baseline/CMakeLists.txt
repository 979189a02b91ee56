cerebro_add_part(baseline
  SOURCES builds.cc comparison.cc
  DEPS records search watch)
