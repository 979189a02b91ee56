#include "engine/solve/indirect_operands.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "absl/strings/ascii.h"
#include "engine/base/integer_bytes.h"

namespace cerebro {
namespace {

// More places than this are chance.
constexpr size_t kMaxPlaces = 3;
constexpr size_t kMaxSearched = size_t{16} << 10;

// Calls `visit(position)` until it returns false.
template <typename Visitor>
void ForEachMatch(absl::string_view text, absl::string_view bytes,
                  Visitor visit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const void* match =
        memmem(text.data() + at, text.size() - at, bytes.data(), bytes.size());
    if (match == nullptr) return;
    at = static_cast<const char*>(match) - text.data();
    if (!visit(static_cast<uint32_t>(at))) return;
  }
}

// Returns nothing unless all but the byte at `low` of each character is zero,
// or its sign.
std::string Narrow(absl::string_view wide, size_t width, size_t low) {
  std::string narrow;
  for (size_t i = 0; i < wide.size() / width * width; ++i) {
    if (i % width == low) {
      narrow.push_back(wide[i]);
    } else if (wide[i] != 0 && (wide[i] != '\xFF' ||
                                (wide[i / width * width + low] & 0x80) == 0)) {
      return "";
    }
  }
  if (!narrow.empty() && narrow.back() == 0)
    narrow.pop_back();  // A terminator.
  return narrow;
}

std::string Widen(absl::string_view narrow, size_t width, size_t low) {
  std::string wide(narrow.size() * width, '\0');
  for (size_t i = 0; i < narrow.size(); ++i) wide[i * width + low] = narrow[i];
  return wide;
}

}  // namespace

const std::string& IndirectOperands::Changes(Step step) {
  std::string& changes = changes_[step];
  for (size_t i = changes.size(); i < std::min(coloured_.size(), kMaxSearched);
       ++i) {
    const int sum = coloured_[i] - original_[i];
    changes.push_back(static_cast<char>(step == kPlus ? sum
                                        : step == kMinus
                                            ? -sum
                                            : coloured_[i] ^ original_[i]));
  }
  return changes;
}

// Adds the narrowest field with its lowest byte at `low` that explains `change`
// and can make the operand change by `needed`.
void IndirectOperands::AddShifted(Step step, uint32_t low, uint64_t change,
                                  uint64_t needed, size_t width,
                                  std::vector<Patch>& patches) const {
  const uint64_t mask = ~uint64_t{0} >> (64 - 8 * width);
  const size_t known = patches.size();
  for (uint32_t size = 1; size <= width && patches.size() == known; size *= 2) {
    for (const bool is_big : {false, true}) {
      const uint32_t at = is_big ? low + 1 - size : low;
      if ((is_big && size == 1) || at > low || at + size > coloured_.size())
        continue;
      const auto load = [&](absl::string_view input) {
        return LoadInteger(reinterpret_cast<const uint8_t*>(&input[at]), size,
                           is_big);
      };
      const uint64_t old = load(original_);
      const uint64_t now = load(coloured_);
      const uint64_t explained = step == kPlus    ? now - old
                                 : step == kMinus ? old - now
                                                  : now ^ old;
      const uint64_t value = (step == kPlus    ? now + needed
                              : step == kMinus ? now - needed
                                               : now ^ needed) &
                             mask;
      if (((explained ^ change) & mask) != 0 ||
          (size < width && value >> (8 * size) != 0))
        continue;
      Patch& patch =
          patches.emplace_back(Patch{at, size, std::string(size, 0)});
      StoreInteger(reinterpret_cast<uint8_t*>(patch.bytes.data()), size, is_big,
                   value);
    }
  }
}

std::vector<Patch> IndirectOperands::Shifted(uint64_t before, uint64_t after,
                                             uint64_t wanted, size_t width) {
  std::vector<Patch> patches;
  for (const Step step : {kPlus, kXor, kMinus}) {
    const uint64_t change = step == kXor ? after ^ before : after - before;
    const uint64_t needed = step == kXor ? wanted ^ after : wanted - after;
    const char low = static_cast<char>(change);
    if (low == 0) break;
    ForEachMatch(Changes(step), {&low, 1}, [&](uint32_t at) {
      AddShifted(step, at, change, needed, width, patches);
      return patches.size() <= kMaxPlaces;
    });
  }
  if (patches.size() > kMaxPlaces) patches.clear();
  return patches;
}

std::vector<Patch> IndirectOperands::Shifted(absl::string_view before,
                                             absl::string_view after,
                                             absl::string_view wanted) {
  std::vector<Patch> patches;
  const size_t size = std::min({before.size(), after.size(), wanted.size()});
  for (const Step step : {kXor, kPlus}) {
    std::string change(size, '\0');
    for (size_t i = 0; i < size; ++i)
      change[i] = step == kXor ? after[i] ^ before[i] : after[i] - before[i];
    if (size - std::count(change.begin(), change.end(), '\0') < 2) break;
    ForEachMatch(Changes(step), change, [&](uint32_t at) {
      // Behind what was compared, the last byte's key is taken to go on.
      Patch patch = {at, static_cast<uint32_t>(size), std::string(wanted)};
      for (size_t i = 0; i < wanted.size(); ++i) {
        const size_t known = std::min(i, size - 1);
        const char held = coloured_[at + known];
        patch.bytes[i] = step == kXor ? wanted[i] ^ after[known] ^ held
                                      : wanted[i] - after[known] + held;
      }
      patches.push_back(std::move(patch));
      return patches.size() < kMaxPlaces;
    });
  }
  return patches;
}

std::vector<Patch> IndirectOperands::Widened(absl::string_view found,
                                             absl::string_view wanted) const {
  std::vector<Patch> patches;
  const auto look_for = [&](const std::string& old, const std::string& bytes) {
    if (old.empty() || bytes.empty()) return;
    ForEachMatch(coloured_.substr(0, kMaxSearched), old, [&](uint32_t at) {
      if (patches.size() == kMaxPlaces) return false;
      patches.push_back({at, static_cast<uint32_t>(old.size()), bytes});
      return true;
    });
  };
  for (const auto& [width, low] : {std::pair(2, 0), {2, 1}, {4, 0}}) {
    look_for(Narrow(found, width, low), Narrow(wanted, width, low));
    if (found.size() > 1)
      look_for(Widen(found, width, low), Widen(wanted, width, low));
  }
  return patches;
}

}  // namespace cerebro
