#ifndef CEREBRO_ENGINE_BASE_TUNING_H_
#define CEREBRO_ENGINE_BASE_TUNING_H_

namespace cerebro {

// The techniques that can be turned off, so that a test or a benchmark can show
// what each is worth. docs/algorithm.md gives the stage of each.
#define CEREBRO_FOR_EACH_TECHNIQUE(X) \
  X(debt)                             \
  X(initial_seeds)                    \
  X(rare_edges)                       \
  X(trim)                             \
  X(pump)                             \
  X(climb)                            \
  X(words)                            \
  X(generate)                         \
  X(text_edits)                       \
  X(value_edits)                      \
  X(operator_yield)                   \
  X(strings)                          \
  X(code_constants)                   \
  X(checksums)                        \
  X(lengths)                          \
  X(streams)                          \
  X(solve)                            \
  X(colouring)                        \
  X(indirect_operands)                \
  X(byte_loops)

// CEREBRO_WITHOUT=name,name clears some.
struct Tuning {
#define CEREBRO_SWITCH(name) bool name = true;
  CEREBRO_FOR_EACH_TECHNIQUE(CEREBRO_SWITCH)
#undef CEREBRO_SWITCH
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_TUNING_H_
