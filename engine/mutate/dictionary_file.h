#ifndef CEREBRO_ENGINE_MUTATE_DICTIONARY_FILE_H_
#define CEREBRO_ENGINE_MUTATE_DICTIONARY_FILE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

inline constexpr size_t kMaxDictionaryBytes = size_t{64} << 20;

struct DictionaryFile {
  std::vector<std::string> entries;
  size_t bad_lines = 0;
  // For the first of them: "error in line N", the line and the cause.
  std::vector<std::string> problems;
};

// Reads the format of libFuzzer and AFL.
DictionaryFile ParseDictionary(absl::string_view content);

// Returns `entry` in quotes, as ParseDictionary() and libFuzzer read it.
std::string FormatDictionaryEntry(absl::string_view entry);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MUTATE_DICTIONARY_FILE_H_
