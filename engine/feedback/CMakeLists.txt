set(scan_for_x86_64 counter_scan_avx2.cc counter_scan_avx512.cc)
set(scan_for_aarch64 counter_scan_neon.cc)
cerebro_add_part(feedback
  SOURCES counter_scan.cc coverage_map.cc raw_counters.cc ${scan_for_${CEREBRO_PROCESSOR}}
  DEPS base hooks)
