#ifndef CEREBRO_ENGINE_BASE_TUNING_H_
#define CEREBRO_ENGINE_BASE_TUNING_H_

namespace cerebro {

// A switch for each technique, so that a test or a benchmark can show what it
// is worth. CEREBRO_WITHOUT=name,name turns some off; flags.cc lists the names.
struct Tuning {
  bool opening = true;  // Random seeds get the first turns.
  bool trim = true;
  bool text_edits = true;
  bool operator_yield = true;  // Operators that find more are drawn more.
  bool image_strings = true;   // Tokens from the text of covered functions.
  bool indirect_calls = true;  // They join the call graph.
  bool distance = true;        // To a compare's constant.
  bool streaks = true;         // How far a byte-by-byte loop has matched.

  bool solve = true;  // The rest are its parts.
  bool colouring = true;
  bool constant_compares = true;
  bool variable_compares = true;
  bool size_compares = true;
  bool switches = true;
  bool string_compares = true;
  bool terminators = true;  // A string is also written with a zero byte.
  bool joint_compares = true;
  bool big_endian = true;
  bool number_text = true;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_TUNING_H_
