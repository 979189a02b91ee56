cerebro_add_part(exec
  SOURCES call_patcher.cc crash_handlers.cc ending.cc executor.cc launcher.cc
          process_info.cc runtime_patches.cc shared_memory.cc signal_inbox.cc
          hang_site.cc stack_trace.cc user_call.cc worker_watch.cc
  DEPS base binary hooks)
