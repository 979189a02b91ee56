#ifndef CEREBRO_ENGINE_BASE_TUNING_H_
#define CEREBRO_ENGINE_BASE_TUNING_H_

namespace cerebro {

// The techniques that can be turned off, so that a test or a benchmark can show
// what each is worth. docs/algorithm.md says what they are.
#define CEREBRO_FOR_EACH_TECHNIQUE(X) \
  X(opening)                          \
  X(timing)                           \
  X(slow_edits)                       \
  X(aimed_edits)                      \
  X(trim)                             \
  X(text_edits)                       \
  X(value_edits)                      \
  X(operator_yield)                   \
  X(image_strings)                    \
  X(start_up_strings)                 \
  X(scan_formats)                     \
  X(code_constants)                   \
  X(indirect_calls)                   \
  X(distance)                         \
  X(streaks)                          \
  X(checksums)                        \
  X(lengths)                          \
  X(streams)                          \
  X(record_edits)                     \
  X(slack)                            \
  X(depth)                            \
  X(counts)                           \
  X(sweep)                            \
  X(restarts)                         \
  X(block_potential)                  \
  X(sanitizer_checks)                 \
  X(solve)                            \
  X(colouring)                        \
  X(constant_compares)                \
  X(variable_compares)                \
  X(size_compares)                    \
  X(switches)                         \
  X(string_compares)                  \
  X(terminators)                      \
  X(joint_compares)                   \
  X(big_endian)                       \
  X(number_text)                      \
  X(shifted_operands)                 \
  X(encoded_operands)                 \
  X(widened_operands)                 \
  X(blind_hints)

// CEREBRO_WITHOUT=name,name clears some.
struct Tuning {
#define CEREBRO_SWITCH(name) bool name = true;
  CEREBRO_FOR_EACH_TECHNIQUE(CEREBRO_SWITCH)
#undef CEREBRO_SWITCH
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_TUNING_H_
