cerebro_add_part(heap
  SOURCES asan_runtime.cc fast_heap.cc kept_heap.cc seam.cc shortcuts.cc
  DEPS base binary hooks)
# These need their tail calls in every kind of build.
set_source_files_properties(seam.cc shortcuts.cc PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
