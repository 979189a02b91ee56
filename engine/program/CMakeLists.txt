# A part of libcerebro_run.so alone.
add_library(cerebro_program STATIC
  diversion.cc entry.cc facts.cc fork_server.cc invocation.cc kernel_state.cc
  libraries.cc loop.cc main_call.cc pacer.cc real_run.cc run_heap.cc runner.cc sandbox.cc
  snapshot.cc streams.cc syscall_filter.cc variables.cc work_folder.cc)
target_link_libraries(cerebro_program PUBLIC cerebro_common cerebro_driver)
cerebro_compile_as(part cerebro_program)
