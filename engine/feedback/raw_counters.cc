#include "engine/feedback/raw_counters.h"

#include <algorithm>
#include <cstring>

#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

// Touches no page of `to` that it need not.
void MoveHits(uint8_t* from, uint8_t* to, size_t size) {
  constexpr size_t kBlock = 64;
  for (size_t begin = 0; begin < size; begin += kBlock) {
    uint64_t words[kBlock / sizeof(uint64_t)] = {1};
    if (size - begin >= kBlock) std::memcpy(words, from + begin, kBlock);
    uint64_t any = 0;
    for (const uint64_t word : words) any |= word;
    for (size_t i = begin; any != 0 && i < std::min(size, begin + kBlock);
         ++i) {
      to[i] = std::max(to[i], from[i]);
      from[i] = 0;
    }
  }
}

}  // namespace

std::string ReadCounters() {
  std::string counters;
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    counters.append(reinterpret_cast<char*>(module.counters), module.size);
  }
  return counters;
}

void ClearCounters() {
  for (size_t i = 0; i < hooks::ModuleCount(); ++i)
    std::memset(hooks::GetModule(i).counters, 0, hooks::GetModule(i).size);
}

uintptr_t EdgePc(size_t edge) {
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (edge < module.size) return module.EdgePc(edge);
    edge -= module.size;
  }
  return 0;
}

void ExportCounters(uint8_t* to, size_t module_count) {
  for (size_t i = 0; i < module_count; to += hooks::GetModule(i++).size)
    MoveHits(hooks::GetModule(i).counters, to, hooks::GetModule(i).size);
}

void ImportCounters(uint8_t* from) {
  for (size_t i = 0; i < hooks::ModuleCount();
       from += hooks::GetModule(i++).size)
    MoveHits(from, hooks::GetModule(i).counters, hooks::GetModule(i).size);
}

}  // namespace cerebro
