cerebro_add_part(report
  SOURCES artifacts.cc bug_identifier.cc coverage_log.cc failure_text.cc finding_ledger.cc
          leak_reader.cc outcome_log.cc progress_log.cc running_program.cc
          signature_reader.cc stack_frames.cc status_line.cc target_frames.cc variant.cc
  DEPS exec feedback lines signature)
target_compile_definitions(cerebro_report PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
# Apart, for cerebro-report.
cerebro_add_part(signature SOURCES bug_signature.cc DEPS base)
