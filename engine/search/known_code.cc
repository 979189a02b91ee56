#include "engine/search/known_code.h"

#include <algorithm>

namespace cerebro {

std::vector<Instruction> KnownCode::SitesIn(
    const FunctionSet& ids, std::vector<Instruction> Function::*kind,
    size_t most) const {
  std::vector<Instruction> sites;
  ids.ForEach(kNoFunction, [&](FunctionId id) {
    const auto known = functions.find(id);
    if (known == functions.end()) return;
    for (const Instruction& site : known->second.*kind) {
      if (sites.size() < most) sites.push_back(site);
    }
  });
  std::sort(sites.begin(), sites.end(),
            [](auto& a, auto& b) { return a.address < b.address; });
  return sites;
}

}  // namespace cerebro
