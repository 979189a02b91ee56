#include "engine/gtest/search/proposer.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "analyzer/binary/image_strings.h"
#include "engine/gtest/values/drafts.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/unicode.h"
#include "engine/solve/operand_matches.h"

namespace cerebro::gtest {
namespace {

using hooks::IntegerCompare;
using hooks::StringCompare;

constexpr size_t kMaxSlots = 32;  // Of each sort.
constexpr size_t kMaxPaddedStrings = 8;
constexpr absl::string_view kPadding =
    "qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZX";
// Each for one recorded run.
constexpr size_t kMaxReplacements = 96;
constexpr size_t kMaxForIntegers = 64;
constexpr size_t kMaxWantedSize = 1024;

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

// An operand as the text of `type` would hold it; empty if it cannot.
std::string AsText(const Type& type, std::string bytes) {
  if (!type.is_wide()) return bytes;
  bytes.erase(bytes.size() - bytes.size() % type.shape.width);
  return ValueOf(type, {.text = std::move(bytes)}).value_or(Value()).bytes;
}

// Edits the parts of one value, one at a time.
class Proposer {
 public:
  Proposer(const Type& type, Value value)
      : type_(type), value_(std::move(value)) {
    for (const Slot& slot : SlotsOf(type_, value_)) {
      if (slot.type->is_text()) texts_.push_back(slot);
      if (slot.type->is_list() && slot.type->max_size() > 1)
        lists_.push_back(slot);
      if (!slot.type->is_pool()) continue;
      for (Value& number : slot.value->parts[0].parts)
        drawn_.push_back(&number);
    }
    for (auto* slots : {&texts_, &lists_})
      slots->resize(std::min(slots->size(), kMaxSlots));
    drawn_.erase(drawn_.begin(),
                 drawn_.end() - std::min(drawn_.size(), kMaxSlots));
  }

  std::vector<std::string> Propose(InputFormat::Recorder record) {
    if (texts_.empty() && lists_.empty()) return {};
    Study(record);
    lists_.clear();
    drawn_.clear();
    // A string that is too short is turned down before its bytes are compared,
    // perhaps in a library that shows no compare of sizes.
    const std::vector<Slot> all = texts_;
    for (size_t i = 0; i < std::min(all.size(), kMaxPaddedStrings); ++i) {
      std::string& text = all[i].value->bytes;
      if (text.size() >= kPadding.size()) continue;
      const std::string old = std::exchange(
          text, all[i].type->Fit(text + kPadding.substr(text.size()).data()));
      texts_ = {all[i]};
      padding_start_ = old.size();
      if (text != old) Study(record);
      text = old;
    }
    return std::move(proposals_);
  }

 private:
  void Study(InputFormat::Recorder record) {
    const hooks::CompareLog& log = record(Encode(type_, value_));
    limit_ = proposals_.size() + kMaxReplacements;
    // The last compares are the nearest to new code.
    for (size_t i = log.strings.size(); i-- > 0 && HasRoom();) {
      const StringCompare::Operand* operands = log.strings.begin()[i].operands;
      Replace(operands[0], operands[1]);
      Replace(operands[1], operands[0]);
    }
    limit_ = proposals_.size() + kMaxForIntegers;
    absl::flat_hash_set<std::pair<uint64_t, uint64_t>> seen;
    for (size_t i = log.integers.size(); i-- > 0 && HasRoom();) {
      const IntegerCompare& compare = log.integers.begin()[i];
      const auto meet = [&](uint64_t found, uint64_t wanted) {
        if (found != wanted && seen.emplace(found, wanted).second)
          Meet(found, wanted, compare.width);
      };
      if (compare.kind == IntegerCompare::kSwitch) {
        for (size_t at = 0; at < compare.case_count; ++at)
          meet(compare.value, log.switch_cases.begin()[compare.other + at]);
        continue;
      }
      meet(compare.value, compare.other);
      if (compare.kind == IntegerCompare::kVariables)
        meet(compare.other, compare.value);
    }
  }

  void Replace(const StringCompare::Operand& found,
               const StringCompare::Operand& wanted) {
    for (const Slot& slot : texts_) {
      const Type& type = *slot.type;
      const std::string start = AsText(type, std::string{View(found)});
      if (start.empty() || !absl::StartsWith(slot.value->bytes, start))
        continue;
      if (!type.is_wide()) Add(slot, {.bytes = WholeLiteral(wanted)});
      Add(slot, {.bytes = AsText(type, std::string{View(wanted)})});
    }
  }

  void Meet(uint64_t found, uint64_t wanted, size_t width) {
    const int unused = 64 - 8 * static_cast<int>(width);
    for (Value* drawn : drawn_) {
      if (drawn->number << unused != found << unused) continue;
      Add({nullptr, drawn},
          {static_cast<uint64_t>(static_cast<int64_t>(wanted << unused) >>
                                 unused)});
    }
    for (const Slot& slot : texts_) {
      if (!slot.type->is_wide()) MeetInPadding(slot, found, wanted);
      if (slot.type->is_wide()) {
        MeetWide(slot, found, wanted);
      } else if (width >= 4 && slot.value->bytes.size() == found &&
                 wanted <= kMaxWantedSize) {
        Value resized = *slot.value;
        resized.bytes.resize(wanted, 'a');
        Add(slot, std::move(resized));
      }
    }
    for (const Slot& slot : lists_) {
      const Type& type = *slot.type;
      if (width < 8 || slot.value->parts.size() != found ||
          wanted < type.min_size() ||
          wanted > std::min(type.max_size(), kMaxWantedSize))
        continue;
      Value resized = *slot.value;
      resized.parts.resize(wanted, Least(*type.parts[0]));
      Add(slot, std::move(resized));
    }
  }

  // The byte behind a string's end stands nowhere in the input, for the solver
  // to find.
  void MeetInPadding(const Slot& slot, uint64_t found, uint64_t wanted) {
    const std::string& text = slot.value->bytes;
    if (padding_start_ >= text.size() || wanted > UINT8_MAX ||
        found != static_cast<uint8_t>(text[padding_start_]))
      return;
    Add(slot,
        {.bytes = text.substr(0, padding_start_) + static_cast<char>(wanted)});
  }

  // `found` may be its size or any of its characters.
  void MeetWide(const Slot& slot, uint64_t found, uint64_t wanted) {
    const std::u32string characters = CharactersOf(slot.value->bytes);
    if (characters.size() == found && wanted <= kMaxWantedSize) {
      std::u32string resized = characters;
      for (size_t i = resized.size(); i < wanted; ++i)
        resized += kPadding[i % kPadding.size()];
      resized.resize(wanted);
      Add(slot, {.bytes = Utf8Of(resized)});
    }
    if (!IsCharacter(found) || !IsCharacter(wanted)) return;
    for (size_t at = 0; at < characters.size() && HasRoom(); ++at) {
      if (characters[at] != found) continue;
      std::u32string other = characters;
      other[at] = wanted;
      Add(slot, {.bytes = Utf8Of(other)});
    }
  }

  bool HasRoom() const { return proposals_.size() < limit_; }

  // Swapping leaves the old value's parts where the slots point.
  void Add(const Slot& slot, Value other) {
    if (!HasRoom() || *slot.value == other) return;
    std::swap(*slot.value, other);
    std::string input = Encode(type_, value_);
    std::swap(*slot.value, other);
    if (tried_.insert(input).second) proposals_.push_back(std::move(input));
  }

  const Type& type_;
  Value value_;
  std::vector<Slot> texts_;
  std::vector<Slot> lists_;
  std::vector<Value*> drawn_;
  absl::flat_hash_set<std::string> tried_;
  std::vector<std::string> proposals_;
  size_t limit_ = 0;
  size_t padding_start_ = SIZE_MAX;  // Of the one string that is studied.
};

}  // namespace

std::vector<std::string> Propose(const Type& arguments, Value value,
                                 InputFormat::Recorder record) {
  return Proposer(arguments, std::move(value)).Propose(record);
}

}  // namespace cerebro::gtest
