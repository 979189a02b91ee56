#include "engine/search/observation_store.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {
namespace {

using hooks::Observation;

// Large numbers are mostly magic ones, or masks.
std::string NumberText(int64_t number) {
  constexpr int64_t kLargestDecimal = 1000000;
  if (hooks::LooksLikeAddress(number)) return "an address";
  if (number >= -kLargestDecimal && number <= kLargestDecimal)
    return absl::StrCat(number);
  const bool is_narrow = number == static_cast<int32_t>(number);
  return absl::StrFormat(
      "0x%x", static_cast<uint64_t>(is_narrow ? number & UINT32_MAX : number));
}

std::string OperandText(Observation::Kind kind,
                        const Observation::Operand& it) {
  const bool is_one = it.low == it.high;
  if (kind == Observation::kTexts) {
    const absl::string_view text(reinterpret_cast<const char*>(it.text),
                                 std::min<size_t>(it.size, sizeof(it.text)));
    return absl::StrCat(is_one ? "\"" : "text such as \"",
                        absl::CHexEscape(text),
                        it.size > text.size() ? "\"..." : "\"");
  }
  if (is_one) return NumberText(it.low);
  if (it.low < -(1 << 24) && it.high > 1 << 24) return "values of all sizes";
  return absl::StrCat(NumberText(it.low), " to ", NumberText(it.high));
}

}  // namespace

void LocateObservations(const BinaryModel& binary) {
  if (hooks::observations == nullptr) return;
  for (auto& next = hooks::observations->located; next < hooks::ObservedCount();
       ++next) {
    Observation& it = hooks::observations->items[next];
    it.function = binary.FunctionAt(it.pc - 1);
    if (it.function != kNoFunction)
      it.offset = it.pc - binary.program().functions[it.function].address;
  }
}

void ObservationStore::Merge(const hooks::Observations& observations,
                             std::vector<uint32_t>& merged_runs) {
  const size_t count =
      std::min<size_t>(observations.located, hooks::Observations::kCapacity);
  merged_runs.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const Observation it = observations.items[i];
    const uint32_t runs = it.runs - std::exchange(merged_runs[i], it.runs);
    if (it.function == kNoFunction || runs == 0) continue;
    const auto [entry, is_new] = all_.try_emplace({it.function, it.offset}, it);
    Observation& own = entry->second;
    if (!is_new) own.runs += runs;
    own.varies |= it.varies;
    for (size_t side = 0; side < 2; ++side) {
      Observation::Operand& operand = own.operands[side];
      own.varies |= operand.first != it.operands[side].first;
      operand.low = std::min(operand.low, it.operands[side].low);
      operand.high = std::max(operand.high, it.operands[side].high);
    }
  }
}

SeenCompares ObservationStore::Describe() const {
  SeenCompares compares;
  for (const auto& [place, it] : all_) {
    std::string values = OperandText(it.kind, it.operands[0]);
    if (it.kind != Observation::kSwitch)
      absl::StrAppend(&values, " against ",
                      OperandText(it.kind, it.operands[1]));
    compares[place] = {std::move(values), it.runs, it.varies};
  }
  return compares;
}

}  // namespace cerebro
