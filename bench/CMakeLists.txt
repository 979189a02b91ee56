# Built by bench/analyzer, which links it with each library's objects.
add_library(cerebro_analyzer_probe SHARED EXCLUDE_FROM_ALL analyzer_probe.cc)
target_link_libraries(cerebro_analyzer_probe PRIVATE
  -Wl,--whole-archive cerebro_hooks -Wl,--no-whole-archive cerebro_binary)
