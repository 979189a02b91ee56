cerebro_add_part(exec
  SOURCES call_patcher.cc call_sites.cc crash_handlers.cc crash_notes.cc
          executor.cc hang_site.cc heap.cc page_pool.cc runtime_patches.cc
          stack_trace.cc traps.cc
  DEPS binary hooks process)
