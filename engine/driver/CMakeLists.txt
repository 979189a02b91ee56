cerebro_add_part(driver
  SOURCES campaign.cc entry.cc flags.cc fleet.cc fleet_findings.cc fleet_link.cc
          fuzz_loop.cc harvester.cc jobs.cc known_program.cc mailbox.cc merge.cc
          mode.cc mutant_maker.cc options.cc regress.cc remote_target.cc
          replay.cc runner.cc server.cc shrink.cc solo_watch.cc solve_stage.cc
          seed_list.cc stop_rules.cc supervisor.cc worker.cc
          fleet_log.cc fleet_memory.cc run_findings.cc run_recorder.cc
          run_snapshot.cc
  DEPS base binary corpus exec feedback model mutate report schedule)
set_source_files_properties(run_recorder.cc PROPERTIES
  COMPILE_DEFINITIONS CEREBRO_VERSION="${PROJECT_VERSION}")
cerebro_add_objects(main main.cc)
