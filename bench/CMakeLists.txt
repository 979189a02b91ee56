# Built by bench/analyzer, which links it with each library's objects.
add_library(cerebro_analyzer_probe SHARED EXCLUDE_FROM_ALL analyzer_probe.cc)
target_link_libraries(cerebro_analyzer_probe PRIVATE
  -Wl,--whole-archive cerebro_hooks -Wl,--no-whole-archive cerebro_binary)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(cerebro_microbench micro/components.cc)
  target_link_libraries(cerebro_microbench PRIVATE
    cerebro_feedback cerebro_mutate cerebro_schedule benchmark::benchmark_main)
endif()
