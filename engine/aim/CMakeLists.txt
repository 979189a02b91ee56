cerebro_add_part(aim
  SOURCES aim.cc changed_lines.cc diff.cc focus.cc gate_finder.cc line_index.cc
          matching_source.cc verdict.cc
  DEPS base lines)
