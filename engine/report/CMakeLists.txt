cerebro_add_part(report
  SOURCES artifacts.cc bug_identifier.cc bug_signature.cc coverage_log.cc failure_text.cc
          finding_ledger.cc outcome_log.cc progress_log.cc stack_frames.cc
          status_line.cc variant.cc
  DEPS binary exec feedback)
target_compile_definitions(cerebro_report PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
