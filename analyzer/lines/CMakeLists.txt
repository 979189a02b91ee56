cerebro_add_part(lines
  SOURCES block_coverage.cc code_map.cc condition.cc line_table.cc names.cc
          object_file.cc reach.cc source_file.cc source_text.cc
  DEPS binary)
# An archive that follows elfutils, so it is used only if that needs it.
add_library(cerebro_elfutils_search STATIC elfutils_search.cc)
target_compile_options(cerebro_elfutils_search PRIVATE -fno-sanitize=all -fno-lto)
target_link_libraries(cerebro_lines PUBLIC
  ${CEREBRO_LIBDW} ${CEREBRO_LIBELF} cerebro_elfutils_search
  ${CEREBRO_LIBIBERTY} ${CEREBRO_LIBZ})
