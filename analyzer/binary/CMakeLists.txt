cerebro_add_part(binary
  SOURCES binary_model.cc block_graph.cc code_constants.cc disassembler.cc
          flow_graph.cc image_strings.cc jump_tables.cc machine_code.cc
          symbol_table.cc
  DEPS hooks model)
target_link_libraries(cerebro_binary PUBLIC ${CEREBRO_LIBCAPSTONE})
