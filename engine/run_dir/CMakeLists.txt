cerebro_add_part(run_dir
  SOURCES directory.cc finding_store.cc recorder.cc snapshot.cc
  DEPS records search watch)
target_compile_definitions(cerebro_run_dir PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
# Apart, since cerebro-report needs no more of the engine.
cerebro_add_part(records SOURCES difference_text.cc records.cc DEPS base signature)
