#include "engine/search/aiming/byte_roles.h"

#include <algorithm>
#include <queue>
#include <tuple>

namespace cerebro {
namespace {

constexpr uint32_t kFirstStretches = 8;
// Longer stretches may hold a single guard, so they do not count as one.
constexpr uint32_t kMaxGuardSize = 4;

}  // namespace

void ByteRoles::Learn(
    absl::string_view input,
    absl::FunctionRef<std::optional<Role>(const Patch&)> probe) {
  *this = {};
  is_known_ = true;
  // By role; those that steer are followed to the end, others level by level.
  using Entry = std::tuple<Role, uint32_t, uint32_t>;
  std::priority_queue<Entry> open;
  const auto examine = [&](uint32_t begin, uint32_t size) {
    Patch patch = {begin, size, std::string(input.substr(begin, size))};
    for (char& byte : patch.bytes) byte ^= 1;
    const std::optional<Role> role = probe(patch);
    if (role && *role != kInert) {
      if (size > 1) open.emplace(*role, size, begin);
      if (size == 1) stretches_[*role].push_back({begin, size});
    }
    return role.has_value();
  };
  const uint32_t total = input.size();
  const uint32_t step = total / kFirstStretches + 1;
  bool may_go_on = true;
  for (uint32_t at = 0; at < total && may_go_on; at += step)
    may_go_on = examine(at, std::min(step, total - at));
  while (!open.empty()) {
    const auto [role, size, begin] = open.top();
    open.pop();
    may_go_on = may_go_on && examine(begin, size / 2) &&
                examine(begin + size / 2, size - size / 2);
    if (!may_go_on) stretches_[role].push_back({begin, size});
  }
}

bool ByteRoles::are_all_inert() const {
  return std::all_of(std::begin(stretches_), std::end(stretches_),
                     [](auto& it) { return it.empty(); });
}

uint32_t ByteRoles::Pick(Random& random) const {
  constexpr Role kOdds[] = {kSteers, kSteers,  kSteers,  kSteers,
                            kSteers, kMatters, kMatters, kGuards};
  for (;;) {
    const std::vector<Stretch>& stretches = stretches_[random.Pick(kOdds)];
    if (stretches.empty()) continue;
    const Stretch stretch = random.Pick(stretches);
    return stretch.begin + random.Below(stretch.size);
  }
}

bool ByteRoles::LosesGuard(absl::string_view input,
                           absl::string_view mutant) const {
  const auto has = [&](size_t at, absl::string_view bytes) {
    return at < mutant.size() && mutant.substr(at, bytes.size()) == bytes;
  };
  return std::any_of(
      stretches_[kGuards].begin(), stretches_[kGuards].end(), [&](Stretch it) {
        const absl::string_view bytes = input.substr(it.begin, it.size);
        return it.size <= kMaxGuardSize && !has(it.begin, bytes) &&
               !has(it.begin + mutant.size() - input.size(), bytes);
      });
}

Patch NumberEdit(absl::string_view input, uint32_t position, Random& random) {
  constexpr uint32_t kWidths[] = {1, 1, 1, 1, 2, 2, 4};
  const uint32_t width = std::min<size_t>(random.Pick(kWidths), input.size());
  const bool is_big_endian = random.OneIn(2);
  // The byte that was picked is mostly the number's lowest.
  const uint32_t ahead = random.OneIn(4) ? random.Below(width)
                         : is_big_endian ? width - 1
                                         : 0;
  const uint32_t begin = std::min<size_t>(position - std::min(position, ahead),
                                          input.size() - width);
  const auto shift = [&](uint32_t i) {
    return 8 * (is_big_endian ? width - 1 - i : i);
  };
  uint64_t number = 0;
  for (uint32_t i = 0; i < width; ++i)
    number |= uint64_t{static_cast<uint8_t>(input[begin + i])} << shift(i);
  const uint64_t power = uint64_t{1} << random.Below(8 * width + 1);
  const uint64_t choices[] = {random.Next(),
                              random.Next() % power,
                              power + random.Below(3) - 1,
                              random.Below(3) - power - 1,
                              number + random.Below(33) - 16,
                              number + random.Below(5) - 2,
                              number ^ (power >> 1),
                              random.Below(20)};
  number = random.Pick(choices);
  Patch patch = {begin, width, std::string(width, '\0')};
  for (uint32_t i = 0; i < width; ++i)
    patch.bytes[i] = static_cast<char>(number >> shift(i));
  return patch;
}

}  // namespace cerebro
