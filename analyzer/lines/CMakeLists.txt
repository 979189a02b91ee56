cerebro_add_part(lines
  SOURCES block_coverage.cc code_map.cc condition.cc libdw.cc line_table.cc names.cc
          object_file.cc reach.cc rust_names.cc source_file.cc source_text.cc
          tested_allocation.cc
  DEPS base binary)
target_link_libraries(cerebro_lines PUBLIC ${CEREBRO_LIBZ})
