cerebro_add_part(flags
  SOURCES flags.cc mode.cc options.cc
  DEPS exec feedback schedule)
