#ifndef CEREBRO_ENGINE_MUTATE_DICTIONARY_FILE_H_
#define CEREBRO_ENGINE_MUTATE_DICTIONARY_FILE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro {

inline constexpr size_t kMaxDictionaryBytes = size_t{64} << 20;

// Returns the entries of a dictionary in the format of libFuzzer and AFL. An
// error's message starts "error in line N" and gives the cause.
absl::StatusOr<std::vector<std::string>> ParseDictionary(
    absl::string_view content);

// Returns `entry` in quotes, as ParseDictionary() and libFuzzer read it.
std::string FormatDictionaryEntry(absl::string_view entry);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MUTATE_DICTIONARY_FILE_H_
