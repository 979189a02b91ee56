cerebro_add_part(exec
  SOURCES allocation_hooks.cc call_patcher.cc call_sites.cc crash_handlers.cc
          crash_notes.cc engine_failure.cc executor.cc hang_site.cc observed.cc run_policy.cc
          runtime_patches.cc stack_trace.cc suspect_report.cc throw_site.cc
          trailer.cc
  DEPS binary heap hooks process)
