if(CEREBRO_PROCESSOR)
  set(processor decoder.cc ${CEREBRO_PROCESSOR}/decoder.cc
      ${CEREBRO_PROCESSOR}/jump_tables.cc ${CEREBRO_PROCESSOR}/machine_code.cc)
else()
  set(processor other_processor.cc)
endif()
cerebro_add_part(binary
  SOURCES binary_model.cc code_constants.cc detour.cc elf_file.cc
          flow_graph.cc image.cc image_strings.cc symbol_table.cc ${processor}
  DEPS base hooks model)
target_link_libraries(cerebro_binary PUBLIC ${CEREBRO_LIBCAPSTONE})
