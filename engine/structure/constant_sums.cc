#include "engine/structure/constant_sums.h"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/base/characters.h"

namespace cerebro {
namespace {

using hooks::IntegerCompare;

constexpr uint32_t kProbes = 12;
constexpr uint32_t kHeaderSize = 64;
// Bytes that are further apart are not one integer.
constexpr uint32_t kLeastSpan = 9;
constexpr uint8_t kChange = 0x10;

struct Suspect {
  uint64_t constant;
  // The first change that has moved it, and where to.
  std::optional<Patch> change = std::nullopt;
  uint64_t sum = 0;
  uint32_t first = UINT32_MAX;  // These two are of all such changes.
  uint32_t last = 0;
};

// The compares with 0 or all ones that held each time.
std::map<uint32_t, Suspect> Suspects(const hooks::CompareLog& log) {
  std::map<uint32_t, Suspect> suspects;
  for (const IntegerCompare& it : log.integers) {
    if (it.kind == IntegerCompare::kConstant &&
        (it.other == 0 || it.other == UINT8_MAX || it.other == UINT16_MAX))
      suspects.insert({it.site, {it.other}});
  }
  for (const IntegerCompare& it : log.integers) {
    if (it.value != it.other) suspects.erase(it.site);
  }
  return suspects;
}

bool HasMovedByChange(const IntegerCompare& compare) {
  const uint32_t way = (compare.value % UINT16_MAX);
  const uint32_t low = (compare.value - compare.other) & UINT8_MAX;
  return compare.value <= UINT16_MAX &&
         (way == kChange || way == kChange << 8 ||
          way == UINT16_MAX - kChange || way == UINT16_MAX - (kChange << 8) ||
          (compare.value <= UINT8_MAX &&
           (low == kChange || low == 256 - kChange)));
}

// Any word will do that steers nothing. The real field looks like noise, and
// others may matter in later inputs.
std::optional<Balance> FindBalance(absl::string_view input, uint32_t site,
                                   const Suspect& suspect, RecordPatched record,
                                   LostEdges lost_edges) {
  std::vector<Balance> balances;
  const uint32_t first =
      suspect.first - std::min(suspect.first, kHeaderSize / 2);
  for (const uint8_t size : {2, 1}) {
    for (uint32_t at = first;
         at + size <= std::min<size_t>(input.size(), first + kHeaderSize);
         ++at) {
      for (const bool lowers_sum : {false, true})
        balances.push_back({at, {NumberForm::kBigEndian, size}, lowers_sum});
    }
  }
  std::stable_partition(
      balances.begin(), balances.end(), [&](const Balance& it) {
        const absl::string_view bytes = input.substr(it.position, it.form.size);
        return std::count(bytes.begin(), bytes.end(), 0) == 0 &&
               !std::all_of(bytes.begin(), bytes.end(), IsTextByte);
      });
  std::stable_partition(balances.begin(), balances.end(),
                        [](const Balance& it) { return it.form.size == 2; });
  for (Balance balance : balances) {
    for (const auto order :
         {NumberForm::kBigEndian, NumberForm::kLittleEndian}) {
      balance.form.encoding = order;
      const Patch repair = {balance.position, balance.form.size,
                            balance.For(input, suspect.sum, suspect.constant)};
      if (repair.Overlaps(*suspect.change)) break;
      const hooks::CompareLog* log = record({*suspect.change, repair});
      if (log == nullptr) return std::nullopt;
      // The sum may have a branch for its carry.
      if (lost_edges() <= 1 && Suspects(*log).contains(site)) return balance;
      if (balance.form.size == 1) break;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string Balance::For(absl::string_view input, uint64_t sum,
                         uint64_t constant) const {
  const std::optional<uint64_t> old =
      Field{position, form.size, form}.Read(input);
  if (!old) return "";
  const uint64_t modulus = form.size == 2 ? UINT16_MAX : UINT8_MAX + 1;
  const uint64_t lack = (constant + modulus - sum % modulus) % modulus;
  return form.Encode((*old + (lowers_sum ? modulus - lack : lack)) % modulus);
}

std::vector<ConstantSum> FindConstantSums(absl::string_view input,
                                          RecordPatched record,
                                          LostEdges lost_edges,
                                          Random& random) {
  const hooks::CompareLog* log =
      input.size() > kLeastSpan ? record({}) : nullptr;
  if (log == nullptr) return {};
  std::map<uint32_t, Suspect> suspects = Suspects(*log);
  for (uint32_t i = 0; i < kProbes && !suspects.empty(); ++i) {
    const uint32_t at = random.Below(std::min<size_t>(
        input.size(), i % 3 == 0 ? SIZE_MAX : i % 3 * kHeaderSize / 2));
    const Patch change = {at, 1, {static_cast<char>(input[at] ^ kChange)}};
    log = record({change});
    if (log == nullptr) return {};
    for (const IntegerCompare& it : log->integers) {
      const auto found = suspects.find(it.site);
      if (found == suspects.end() || !HasMovedByChange(it)) continue;
      Suspect& suspect = found->second;
      if (!suspect.change || at > suspect.last)
        suspect.change = change, suspect.sum = it.value;
      suspect.first = std::min(suspect.first, at);
      suspect.last = std::max(suspect.last, at);
    }
  }
  std::vector<ConstantSum> sums;
  for (const auto& [site, suspect] : suspects) {
    if (!suspect.change || suspect.last - suspect.first < kLeastSpan) continue;
    if (const auto balance =
            FindBalance(input, site, suspect, record, lost_edges))
      sums.push_back({site, *balance});
  }
  return sums;
}

}  // namespace cerebro
