cerebro_add_part(binary
  SOURCES binary_model.cc image_strings.cc machine_code.cc symbol_table.cc
  DEPS hooks model)
