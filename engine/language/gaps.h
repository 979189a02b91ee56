#ifndef CEREBRO_ENGINE_LANGUAGE_GAPS_H_
#define CEREBRO_ENGINE_LANGUAGE_GAPS_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/mutate/dictionary.h"

namespace cerebro {

// The place of a word or a number in a text.
struct Gap {
  uint32_t begin;
  uint32_t size;
  // Equal for places with the same kinds of token before and behind them.
  uint64_t context;
};

std::vector<Gap> FindGaps(absl::string_view text, const Dictionary& dictionary);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_LANGUAGE_GAPS_H_
