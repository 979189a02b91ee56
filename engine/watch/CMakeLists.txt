cerebro_add_part(watch
  SOURCES program_file.cc remote_target.cc replay_check.cc single_run.cc stop_rules.cc supervisor.cc
  DEPS detect corpus flags report)
