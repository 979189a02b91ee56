cerebro_add_part(process
  SOURCES children.cc ending.cc exit_status.cc input_ring.cc launcher.cc process_info.cc
          seed_journal.cc shared_memory.cc signal_inbox.cc worker_watch.cc
  DEPS base)
