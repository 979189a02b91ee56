cerebro_add_part(lines
  SOURCES block_coverage.cc code_map.cc condition.cc line_table.cc names.cc
          object_file.cc reach.cc source_file.cc source_text.cc
  DEPS binary)
target_link_libraries(cerebro_lines PUBLIC
  ${CEREBRO_LIBDW} ${CEREBRO_LIBELF} ${CEREBRO_LIBIBERTY} ${CEREBRO_LIBZ})
