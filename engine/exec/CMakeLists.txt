cerebro_add_part(exec
  SOURCES call_patcher.cc call_sites.cc crash_handlers.cc crash_notes.cc
          executor.cc hang_site.cc kept_heap.cc runtime_patches.cc
          stack_trace.cc
  DEPS binary hooks process)
