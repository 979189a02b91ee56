cerebro_add_part(flags
  SOURCES flags.cc mode.cc options.cc
  DEPS exec feedback schedule)
target_compile_definitions(cerebro_flags PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
