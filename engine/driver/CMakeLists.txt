cerebro_add_part(driver
  SOURCES entry.cc worker_main.cc
  DEPS fleet)
cerebro_add_objects(main main.cc)
