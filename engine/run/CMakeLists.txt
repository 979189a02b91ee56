cerebro_add_part(run
  SOURCES edge_set.cc fast_paths.cc probe.cc runner.cc
  DEPS aim detect exec feedback flags)
