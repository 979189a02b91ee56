#ifndef CEREBRO_ENGINE_GTEST_VALUES_PHRASE_H_
#define CEREBRO_ENGINE_GTEST_VALUES_PHRASE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace cerebro::gtest {

// A piece of C++ that can break over lines.
struct Phrase {
  enum Form : uint8_t {
    kWord,    // Only `open` and `close`.
    kList,    // Commas go between the items.
    kString,  // Each item is a character, and quotes go around them.
    kLines,   // Each item is a line of a raw string.
  };

  Form form = kWord;
  std::string open = {};
  std::vector<Phrase> items = {};
  std::string close = {};

  static Phrase Word(std::string text) { return {kWord, std::move(text)}; }

  std::string OnOneLine() const;
  // Within 80 columns where it can be. The result ends its last line.
  std::string LaidOut(size_t indent) const;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_PHRASE_H_
