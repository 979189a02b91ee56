cerebro_add_part(report
  SOURCES artifacts.cc bug_signature.cc coverage_log.cc
          finding_ledger.cc outcome_log.cc progress_log.cc status_line.cc
  DEPS binary exec feedback)
target_compile_definitions(cerebro_report PRIVATE CEREBRO_VERSION="${PROJECT_VERSION}")
