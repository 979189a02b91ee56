// Makes strings shorter and plainer.

#include <algorithm>

#include "engine/gtest/shrink/trial.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

// Longer strings are made plain in blocks.
constexpr size_t kMaxOneByOne = 256;
constexpr size_t kMaxForPairs = 48;

// Works on bytes, or on characters if the type is of Unicode text.
class TextShrinker {
 public:
  TextShrinker(Trial& trial, absl::Span<const Slot> slots)
      : trial_(trial),
        slots_(slots),
        type_(*slots[0].type),
        is_unicode_(type_.language != nullptr && IsUtf8(slots[0].value->bytes)),
        plain_(type_.shape.style == Shape::kByteView ||
                       type_.shape.style == Shape::kByteVector
                   ? '\0'
                   : 'a') {
    const std::string& bytes = slots[0].value->bytes;
    if (is_unicode_) {
      codes_ = CharactersOf(bytes);
    } else {
      for (const uint8_t byte : bytes) codes_ += byte;
    }
  }

  void Run(bool is_thorough) {
    if (type_.language != nullptr) TryShorterMembers();
    ForEachBlock(trial_, codes_.size(), 0, [&](size_t begin, size_t end) {
      return Try(std::u32string(codes_).erase(begin, end - begin));
    });
    if (is_thorough && codes_.size() <= kMaxForPairs) CutPairs();
    if (codes_.size() > kMaxOneByOne) {
      return ForEachHalf(
          trial_, 0, codes_.size(), [&](size_t begin, size_t end) {
            std::u32string codes = codes_;
            codes.replace(begin, end - begin, end - begin, plain_);
            return codes == codes_ || Try(std::move(codes)) ||
                   end - begin < codes_.size() / kMaxOneByOne;
          });
    }
    if (Try(std::u32string(codes_.size(), plain_))) return;
    for (size_t i = 0; i < codes_.size(); ++i) MakePlain(i, is_thorough);
  }

 private:
  bool Try(std::u32string codes) {
    std::string bytes;
    if (is_unicode_) {
      if (!std::all_of(codes.begin(), codes.end(), IsCharacter)) return false;
      bytes = Utf8Of(codes);
    } else {
      for (const char32_t code : codes) bytes += static_cast<char>(code);
    }
    for (const Slot& slot : slots_) {
      if (slot.type->Fit(bytes) != bytes) return false;
    }
    const std::string old = slots_[0].value->bytes;
    for (const Slot& slot : slots_) slot.value->bytes = bytes;
    if (trial_.Holds()) {
      codes_ = std::move(codes);
      return true;
    }
    for (const Slot& slot : slots_) slot.value->bytes = old;
    return false;
  }

  // No cut may lead from one string of a language to a shorter one.
  void TryShorterMembers() {
    if (!is_unicode_) return;
    const std::string bytes = slots_[0].value->bytes;
    for (size_t size = 0; size < std::min(bytes.size(), kMaxOneByOne); ++size) {
      const std::string member = type_.Fit(bytes.substr(0, size));
      if (member.size() < bytes.size() && IsUtf8(member) &&
          Try(CharactersOf(member)))
        return;
    }
  }

  // Such as a bracket and its mate, or all that lies between two places.
  void CutPairs() {
    for (size_t first = 0; first < codes_.size(); ++first) {
      for (size_t last = first + 1; last < codes_.size(); ++last) {
        if (Try(std::u32string(codes_).erase(first, last - first + 1)) ||
            Try(std::u32string(codes_).erase(last, 1).erase(first, 1)))
          last = first;
      }
    }
  }

  bool TryCode(size_t index, char32_t code) {
    std::u32string codes = codes_;
    codes[index] = code;
    return code == codes_[index] || Try(std::move(codes));
  }

  void MakePlain(size_t index, bool is_thorough) {
    const char32_t code = codes_[index];
    if (TryCode(index, plain_)) return;
    if (type_.language == nullptr) {
      if (code > '0' && code <= '9') TryCode(index, '0');
      return;
    }
    if (TryCode(index, '0') || TryCode(index, 'A')) return;
    if (code > 0x7F) {
      for (char32_t passes = 0x7F; codes_[index] - passes > 1;) {
        const char32_t middle = passes + (codes_[index] - passes) / 2;
        if (!TryCode(index, IsCharacter(middle) ? middle : kFirstSurrogate - 1))
          passes = middle;
        if (codes_[index] <= passes) break;
      }
      return;
    }
    const char32_t first = code >= 'a' ? 'a' : code >= 'A' ? 'A' : '0';
    for (char32_t lower = first + 1; is_thorough && lower < code; ++lower) {
      if (TryCode(index, lower)) return;
    }
  }

  Trial& trial_;
  const absl::Span<const Slot> slots_;
  const Type& type_;
  const bool is_unicode_;
  const char32_t plain_;
  std::u32string codes_;
};

}  // namespace

void ShrinkTexts(Trial& trial, absl::Span<const Slot> slots, bool is_thorough) {
  TextShrinker(trial, slots).Run(is_thorough);
}

}  // namespace cerebro::gtest
