cerebro_add_part(model SOURCES call_graph.cc program_model.cc)
