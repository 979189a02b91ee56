cerebro_add_part(base
  SOURCES arena.cc command.cc files.cc log.cc programs.cc sanitizer.cc scratch.cc text.cc)
cerebro_add_objects(private_runtime
  private_libraries.cc private_math.cc private_runtime.cc private_sort.cc)
