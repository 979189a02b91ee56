cerebro_add_part(feedback
  SOURCES counter_scan.cc counter_scan_avx2.cc coverage_map.cc
  DEPS base hooks)
