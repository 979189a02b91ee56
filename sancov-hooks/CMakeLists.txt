cerebro_add_part(hooks SOURCES
  compare_hooks.cc function_entries.cc library_gate.cc loaded_object.cc modules.cc
  observations.cc stack_scrub.cc state.cc string_hooks.cc)
if(CEREBRO_SANITIZE)
  # These read the target's memory past the ends of its objects, on purpose.
  set_source_files_properties(string_hooks.cc PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=all SKIP_PRECOMPILE_HEADERS ON)
endif()

# Separate members of the archive, so that a sanitizer keeps its own memcmp and
# malloc.
cerebro_add_objects(libc_wrappers malloc_functions.cc string_functions.cc
  wide_functions.cc)
