# A part of libcerebro_run.so alone.
add_library(cerebro_program STATIC
  entry.cc facts.cc fork_server.cc invocation.cc libraries.cc main_call.cc pacer.cc
  real_run.cc runner.cc streams.cc
  loop/kernel_state.cc loop/loop.cc loop/run_heap.cc loop/snapshot.cc loop/variables.cc
  sandbox/diversion.cc sandbox/sandbox.cc sandbox/syscall_filter.cc sandbox/work_folder.cc)
target_link_libraries(cerebro_program PUBLIC cerebro_common cerebro_driver)
cerebro_compile_as(part cerebro_program)
