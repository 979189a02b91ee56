#include "engine/gtest/argument_format.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "analyzer/binary/image_strings.h"
#include "engine/gtest/encoding.h"
#include "engine/gtest/literals.h"
#include "engine/solve/operand_matches.h"

namespace cerebro::gtest {
namespace {

using hooks::IntegerCompare;
using hooks::StringCompare;

constexpr size_t kMaxStrings = 32;
constexpr size_t kMaxPaddedStrings = 8;
constexpr absl::string_view kPadding =
    "qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZX";
// Each for one recorded run.
constexpr size_t kMaxReplacements = 96;
constexpr size_t kMaxResizings = 32;
constexpr size_t kMaxWantedSize = 1024;

void FindStrings(const Type& type, Value& value,
                 std::vector<std::string*>& strings) {
  if (type.is_bytes() && strings.size() < kMaxStrings) {
    strings.push_back(&value.bytes);
  }
  for (size_t i = 0; i < value.parts.size(); ++i) {
    FindStrings(type.part(i), value.parts[i], strings);
  }
}

// A compare with a shorter string reads only the start of a literal.
std::string WholeLiteral(const StringCompare::Operand& operand) {
  std::string text(View(operand));
  constexpr uintptr_t kPageSize = 4096;
  if (!IsInReadOnlyImage(operand.address)) return text;
  for (uintptr_t at = operand.address + text.size();
       text.size() < kMaxWantedSize &&
       (at % kPageSize != 0 || IsInReadOnlyImage(at));
       ++at) {
    const char next = *reinterpret_cast<const char*>(at);
    if (next == '\0') break;
    text += next;
  }
  return text;
}

// Edits the strings of one value, one at a time.
class Proposer {
 public:
  Proposer(const Type& type, Value value)
      : type_(type), value_(std::move(value)) {
    FindStrings(type_, value_, strings_);
  }

  std::vector<std::string> Propose(InputFormat::Recorder record) {
    if (strings_.empty()) return {};
    Study(record);
    // A string that is too short is turned down before its bytes are compared,
    // perhaps in a library that shows no compare of sizes.
    const std::vector<std::string*> all = strings_;
    for (size_t i = 0; i < std::min(all.size(), kMaxPaddedStrings); ++i) {
      const size_t size = all[i]->size();
      if (size >= kPadding.size()) continue;
      strings_ = {all[i]};
      all[i]->append(kPadding.data() + size, kPadding.size() - size);
      Study(record);
      all[i]->resize(size);
    }
    return std::move(proposals_);
  }

 private:
  void Study(InputFormat::Recorder record) {
    const hooks::CompareLog& log = record(Encode(type_, value_));
    limit_ = proposals_.size() + kMaxReplacements;
    // The last compares are the nearest to new code.
    for (size_t i = log.strings.size(); i-- > 0;) {
      const StringCompare::Operand* operands = log.strings.begin()[i].operands;
      Replace(operands[0], operands[1]);
      Replace(operands[1], operands[0]);
    }
    limit_ = proposals_.size() + kMaxResizings;
    for (size_t i = log.integers.size(); i-- > 0;) {
      const IntegerCompare& compare = log.integers.begin()[i];
      if (compare.kind == IntegerCompare::kSwitch || compare.width < 4)
        continue;
      Resize(compare.value, compare.other);
      if (compare.kind == IntegerCompare::kVariables) {
        Resize(compare.other, compare.value);
      }
    }
  }

  void Replace(const StringCompare::Operand& found,
               const StringCompare::Operand& wanted) {
    for (std::string* text : strings_) {
      if (found.size == 0 || !absl::StartsWith(*text, View(found))) continue;
      Add(*text, WholeLiteral(wanted));
      Add(*text, std::string{View(wanted)});
    }
  }

  void Resize(uint64_t size, uint64_t wanted) {
    if (size == wanted || wanted > kMaxWantedSize) return;
    for (std::string* text : strings_) {
      if (text->size() != size) continue;
      std::string resized = *text;
      resized.resize(wanted, 'a');
      Add(*text, std::move(resized));
    }
  }

  void Add(std::string& text, std::string other) {
    if (text == other || proposals_.size() == limit_ ||
        !tried_.emplace(&text, other).second) {
      return;
    }
    text.swap(other);
    proposals_.push_back(Encode(type_, value_));
    text.swap(other);
  }

  const Type& type_;
  Value value_;
  std::vector<std::string*> strings_;
  std::set<std::pair<const std::string*, std::string>> tried_;
  std::vector<std::string> proposals_;
  size_t limit_ = 0;
};

}  // namespace

std::string ArgumentFormat::Describe(absl::string_view input) const {
  return Declarations(parameters_, arguments_, Decode(arguments_, input));
}

std::string ArgumentFormat::Normalize(absl::string_view input) const {
  return Encode(arguments_, Decode(arguments_, input));
}

std::vector<std::string> ArgumentFormat::Propose(absl::string_view input,
                                                 Recorder record) const {
  return Proposer(arguments_, Decode(arguments_, input)).Propose(record);
}

}  // namespace cerebro::gtest
