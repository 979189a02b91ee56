cerebro_add_part(detect
  SOURCES code_roles.cc contexts.cc replay.cc symbols.cc taps.cc
          trial_memory.cc trials.cc
          alloc/call_failer.cc alloc/giving_up.cc
          growth/growth_finder.cc growth/ladder.cc growth/meter.cc
          growth/pattern.cc growth/profile.cc
          uninit/filler.cc uninit/uninit_finder.cc
  DEPS feedback exec lines structure)
# A tap passes on its caller by a tail call, or else by its frame.
set_source_files_properties(taps.cc PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-omit-frame-pointer" SKIP_PRECOMPILE_HEADERS ON)
