cerebro_add_part(model SOURCES
  call_graph.cc
  profile.cc
  profile_lookup.cc
  profile_match.cc
  profile_reader.cc
  profile_symbol.cc
  profile_text.cc
  program_model.cc
  DEPS base)
