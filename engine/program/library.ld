/* Gives CEREBRO_RUN_STATE whole pages, so that it can be shared. */
SECTIONS {
  .run_state (NOLOAD) : ALIGN(65536) {
    HIDDEN(cerebro_run_state = .);
    *(.bss.cerebro_run_state)
    . = ALIGN(65536);
    HIDDEN(cerebro_run_state_end = .);
  }
} INSERT BEFORE .bss;
