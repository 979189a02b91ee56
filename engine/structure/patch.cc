#include "engine/structure/patch.h"

#include <algorithm>

namespace cerebro {

std::vector<Shift> ApplyPatches(absl::Span<const Patch> patches,
                                std::string& input) {
  std::vector<const Patch*> from_the_end;
  from_the_end.reserve(patches.size());
  for (const Patch& patch : patches) from_the_end.push_back(&patch);
  std::stable_sort(
      from_the_end.begin(), from_the_end.end(),
      [](const Patch* a, const Patch* b) { return a->position > b->position; });
  std::vector<Shift> shifts;
  for (const Patch* patch : from_the_end) {
    if (patch->position > input.size()) continue;
    const auto old_size =
        std::min<uint32_t>(patch->old_size, input.size() - patch->position);
    input.replace(patch->position, old_size, patch->bytes);
    const auto size = static_cast<uint32_t>(patch->bytes.size());
    if (size != old_size) shifts.push_back({patch->position, old_size, size});
  }
  return shifts;
}

void ForEachCut(const std::string& input, uint32_t least,
                absl::FunctionRef<bool(const Patch&)> visit) {
  for (uint32_t size = input.size() / 2; size >= least; size /= 2) {
    for (uint32_t end = input.size(); end >= size && size < input.size();
         end = std::min<size_t>(end - size, input.size())) {
      if (!visit({end - size, size, ""})) return;
    }
  }
}

}  // namespace cerebro
