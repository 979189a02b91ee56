cerebro_add_part(structure
  SOURCES checksums.cc constant_sums.cc envelope.cc field.cc layout.cc length_finder.cc patch.cc
          stream_codec.cc
  DEPS base hooks)
target_link_libraries(cerebro_structure PUBLIC ${CEREBRO_LIBZ})
