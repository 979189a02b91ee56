#include "engine/solve/extrapolation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "engine/base/characters.h"
#include "engine/structure/field.h"

namespace cerebro {
namespace {

constexpr uint32_t kMaxDigits = 18;

void MoveOn(const Field& old_field, absl::string_view before,
            const Field& field, absl::string_view after, double times,
            std::vector<Patch>& patches) {
  const std::optional<uint64_t> old = old_field.Read(before);
  const std::optional<uint64_t> now = field.Read(after);
  if (!old || !now) return;
  const double change = static_cast<int64_t>(*now - *old) * times;
  if (std::abs(change) >= 0x1p62) return;
  const uint64_t value = *now + std::lround(change);
  std::string bytes = field.form.Encode(value);
  if (value == *now || bytes.empty() || bytes.size() > kMaxDigits) return;
  patches.push_back({field.position, field.size, std::move(bytes)});
}

// The digits from `first` on, if they take in all up to `end`.
std::optional<Field> DigitsAt(absl::string_view text, uint32_t first,
                              uint32_t end) {
  uint8_t size = 0;
  while (size < kMaxDigits && first + size < text.size() &&
         IsDigitByte(text[first + size]))
    ++size;
  if (size == 0 || first + size < end) return std::nullopt;
  return Field{first, size, {NumberForm::kDecimal, 1}};
}

// Copies of `unit` that differ, for a target that refuses a name twice. With
// all numbers counted up, a copy can refer to the one before it.
std::string NumberedCopies(absl::string_view unit, size_t size,
                           Random& random) {
  std::vector<Patch> numbers;
  std::vector<uint64_t> values;
  for (uint32_t at = 0; at < unit.size(); ++at) {
    if (const std::optional<Field> digits = DigitsAt(unit, at, at)) {
      numbers.push_back({at, digits->size, ""});
      values.push_back(digits->Read(unit).value_or(0));
      at += digits->size;
    }
  }
  if (numbers.empty() || random.OneIn(4)) {
    uint32_t at = random.Below(unit.size());
    while (at < unit.size() && IsWordByte(unit[at])) ++at;
    numbers = {{at, 0, ""}};
    values = {0};
  }
  std::string copies;
  for (uint64_t step = 1;; ++step) {
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i].bytes = std::to_string(values[i] + step);
    std::string copy(unit);
    ApplyPatches(numbers, copy);
    if (copies.size() + copy.size() > size) return copies;
    copies += copy;
  }
}

}  // namespace

std::vector<Patch> Extrapolate(absl::string_view before,
                               absl::string_view after, double times,
                               size_t max_size) {
  // The two differ from `first` on, and not in their last `tail` bytes.
  const uint32_t first =
      std::mismatch(before.begin(), before.end(), after.begin(), after.end())
          .first -
      before.begin();
  const uint32_t tail = std::mismatch(before.rbegin(), before.rend() - first,
                                      after.rbegin(), after.rend() - first)
                            .first -
                        before.rbegin();
  const uint32_t old_size = before.size() - first - tail;
  const uint32_t new_size = after.size() - first - tail;

  std::vector<Patch> patches;
  uint32_t number = first;
  while (number > 0 && IsDigitByte(after[number - 1])) --number;
  const auto old_digits = DigitsAt(before, number, first + old_size);
  const auto new_digits = DigitsAt(after, number, first + new_size);
  if (old_digits && new_digits)
    MoveOn(*old_digits, before, *new_digits, after, times, patches);

  // The changed bytes are a field's lowest. It is as narrow as the result lets
  // it be.
  for (const auto order : {NumberForm::kLittleEndian, NumberForm::kBigEndian}) {
    const size_t known = patches.size();
    for (uint8_t size = 1; size <= 8 && patches.size() == known; size *= 2) {
      const uint32_t at =
          order == NumberForm::kLittleEndian ? first : first + new_size - size;
      if (old_size != new_size || size < new_size || at > first) continue;
      const Field field = {at, size, {order, size}};
      MoveOn(field, before, field, after, times, patches);
      if (size == 1 && patches.size() > known) return patches;
    }
  }

  if (old_size == 0 && new_size > 0 && times > 0 && after.size() < max_size) {
    // The inserted bytes may be several items.
    const absl::string_view added = after.substr(first, new_size);
    size_t period = 1;
    while (new_size % period != 0 ||
           added.substr(period) != added.substr(0, new_size - period))
      ++period;
    const size_t size =
        std::min<double>(times * new_size + 0.5, max_size - after.size());
    Patch patch = {first, 0, ""};
    while (patch.bytes.size() + period <= size)
      patch.bytes.append(added.data(), period);
    if (size >= period) patches.push_back(std::move(patch));
  }
  std::erase_if(patches, [&](const Patch& it) {
    return after.size() - it.old_size + it.bytes.size() > max_size;
  });
  return patches;
}

std::vector<Patch> Pump(absl::string_view input, size_t max_size) {
  constexpr uint32_t kMaxPeriod = 32;
  constexpr size_t kMaxPatches = 4;
  std::vector<Patch> patches;
  const size_t room = max_size - std::min(max_size, input.size());
  for (uint32_t period = 1; period <= std::min<size_t>(kMaxPeriod, room);
       ++period) {
    uint32_t end = 0;
    uint32_t longest = 0;  // Bytes that equal those one period before.
    for (uint32_t at = period, row = 0; at < input.size(); ++at) {
      row = input[at] == input[at - period] ? row + 1 : 0;
      if (row > longest) longest = row, end = at + 1;
    }
    const bool is_known =
        std::any_of(patches.begin(), patches.end(),
                    [end](const Patch& it) { return it.position == end; });
    if (2 * longest < period || is_known) continue;
    const size_t size =
        std::min<size_t>(longest + period, room) / period * period;
    patches.push_back({end, 0, std::string(input.substr(end - size, size))});
  }
  std::stable_sort(patches.begin(), patches.end(),
                   [](const Patch& a, const Patch& b) {
                     return a.bytes.size() > b.bytes.size();
                   });
  patches.resize(std::min(patches.size(), kMaxPatches));
  return patches;
}

Patch Stretch(absl::string_view input, size_t room, Random& random) {
  constexpr size_t kMaxUnit = 256;
  constexpr size_t kLeastSize = 32;
  size_t begin = random.Below(input.size());
  size_t end = begin + 1;
  // Over the bytes that belong, and the one that ends them.
  const auto widen = [&](auto belongs) {
    while (begin > 0 && end - begin < kMaxUnit && belongs(input[begin - 1]))
      --begin;
    while (end < input.size() && end - begin < kMaxUnit &&
           belongs(input[end - 1]))
      ++end;
  };
  const size_t way = random.Below(7);
  switch (way) {
    case 0:
      widen(IsWordByte);
      break;
    case 1:
      widen([](char c) { return c != '\n'; });
      break;
    case 2:
      widen([ender = random.Pick<absl::string_view>(";;,")](char c) {
        return c != ender && c != '\n' && IsTextByte(c);
      });
      break;
    case 3:
      end = std::min(input.size(), begin + random.Between(2, 16));
      break;
    default:
      break;
  }
  // Each doubling is as likely as the one before, but for the longest.
  const size_t doublings = std::bit_width(room / kLeastSize);
  const size_t most =
      kLeastSize << random.Below(
          1 + std::min(doublings, random.OneIn(16) ? doublings : 7));
  const size_t size =
      random.OneIn(64) ? room : std::min(room, random.Between(most, 2 * most));
  const size_t unit = end - begin;
  if (way <= 2 && unit > 1 && random.OneIn(2))
    return {static_cast<uint32_t>(end), 0,
            NumberedCopies(input.substr(begin, unit), size, random)};
  Patch patch = {static_cast<uint32_t>(begin), 0,
                 std::string(size - size % unit, '\0')};
  char* const bytes = patch.bytes.data();
  for (size_t done =
           input.copy(bytes, std::min(unit, patch.bytes.size()), begin);
       done < patch.bytes.size(); done *= 2)
    patch.bytes.copy(bytes + done, std::min(done, patch.bytes.size() - done));
  return patch;
}

}  // namespace cerebro
