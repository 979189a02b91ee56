#ifndef CEREBRO_ENGINE_SOLVE_COLOURING_H_
#define CEREBRO_ENGINE_SOLVE_COLOURING_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "engine/base/random.h"

namespace cerebro {

// Returns `input` with as many bytes as possible replaced by random ones of
// their character class, such that `takes_same_path` still holds. A value that
// the target then compares can be traced back to its place in the input.
// `takes_same_path` is called at most `max_runs` times. It may change bytes of
// an input that it accepts, as to repair a checksum.
std::string Colour(absl::string_view input, size_t max_runs, Random& random,
                   absl::FunctionRef<bool(std::string&)> takes_same_path);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SOLVE_COLOURING_H_
