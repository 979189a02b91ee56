cerebro_add_part(exec
  SOURCES call_patcher.cc crash_handlers.cc crash_notes.cc executor.cc
          hang_site.cc runtime_patches.cc stack_trace.cc traps.cc
  DEPS binary hooks process)
