cerebro_add_part(modes
  SOURCES fuzz.cc jobs.cc merge.cc minimize.cc regress.cc replay.cc
          serve.cc
  DEPS search watch)
