#include "analyzer/lines/reach.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

// A test framework holds all tests of its program, and a sanitizer's set-up
// lists all variables.
bool LeadsEverywhere(absl::string_view symbol) {
  for (const char* start :
       {"_ZN7testing", "_ZNK7testing", "_ZN7cerebro", "cerebro_",
        "asan.module_", "__asan", "__sanitizer"}) {
    if (absl::StartsWith(symbol, start)) return true;
  }
  return false;
}

}  // namespace

void ForEachTarget(const FlowGraph::Block& block,
                   absl::FunctionRef<void(uintptr_t)> visit) {
  for (const FlowGraph::Call& call : block.calls) visit(call.callee);
  for (const uintptr_t address : block.mentions) visit(address);
}

void ForEachPointer(const ObjectFile& object, ObjectFile::Range data,
                    absl::FunctionRef<void(uintptr_t)> visit) {
  constexpr uintptr_t kWord = sizeof(uintptr_t);
  // In an object that can be loaded anywhere, a small word is a number.
  const bool is_fixed =
      object.image().SegmentOf(object.image().base) == nullptr;
  for (uintptr_t at = (data.begin + kWord - 1) / kWord * kWord;
       at + kWord <= data.end; at += kWord) {
    const auto word = ReadAt<uintptr_t>(at);
    const uintptr_t target = is_fixed ? Relocated(object.image(), word) : word;
    if (object.image().SegmentOf(target) != nullptr) visit(target);
  }
}

Reach::Reach(BlockCoverage& coverage)
    : map_(coverage.map()),
      coverage_(coverage),
      functions_(map_.functions().size()) {
  for (FunctionId id = 0; id < functions_.size(); ++id) {
    const CodeMap::Function& function = map_.functions()[id];
    functions_[id] = function.object == nullptr;
    if (coverage.WasEntered(id) ||
        absl::StartsWith(function.symbol, "LLVMFuzzer"))
      Add(function.address);
  }
  for (const auto& object : map_.objects()) {
    ForEachPointer(*object, object->constructors(),
                   [this](uintptr_t it) { Add(it); });
  }
  while (!unread_.empty()) {
    const uintptr_t address = unread_.back();
    unread_.pop_back();
    Read(address);
  }
}

Reach::Item* Reach::Add(uintptr_t address) {
  const ObjectFile* object = map_.ObjectAt(address);
  if (object == nullptr) return nullptr;
  if (const FunctionId id = map_.FunctionAt(address); id != kNoFunction) {
    functions_[id] = true;
    address = map_.functions()[id].address;
  } else if (object->NameAt(address).empty() || object->IsImport(address)) {
    address = object->DataAt(address).begin;
  }
  if (address == 0) return nullptr;
  const auto [entry, is_new] = items_.try_emplace(address);
  if (is_new) unread_.push_back(address);
  return &entry->second;
}

void Reach::Read(uintptr_t address) {
  const ObjectFile& object = *map_.ObjectAt(address);
  const auto hold = [&](uintptr_t target) {
    if (Item* item = Add(target)) item->holders.push_back(address);
  };
  const SymbolTable::Symbol* symbol = object.symbols().Find(address);
  if (symbol == nullptr)
    return ForEachPointer(object, object.DataAt(address), hold);
  const FunctionId id = map_.FunctionAt(address);
  if (LeadsEverywhere(symbol->name) &&
      (id == kNoFunction || !coverage_.WasEntered(id)))
    return;
  if (id == kNoFunction || map_.Flow(id).blocks.empty()) {
    const FlowGraph flow = map_.ReadFlow(object, address, symbol->size);
    for (const FlowGraph::Block& it : flow.blocks) ForEachTarget(it, hold);
    if (!flow.blocks.empty()) return;
    ForEachBranch(object.image(), address, symbol->size,
                  [&](uintptr_t, uintptr_t target) {
                    hold(FollowPlt(object.image(), target));
                  });
    return ForEachDataReference(object.image(), address, symbol->size, hold);
  }
  const std::vector<FlowGraph::Block>& blocks = map_.Flow(id).blocks;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    ForEachTarget(blocks[block], [&](uintptr_t target) {
      if (Item* item = Add(target)) item->spots.push_back({id, block});
    });
  }
}

std::vector<Spot> Reach::Sources(FunctionId id) const {
  std::vector<Spot> spots;
  std::vector<uintptr_t> waiting = {map_.functions()[id].address};
  absl::flat_hash_set<uintptr_t> seen;
  for (size_t i = 0; i < waiting.size(); ++i) {
    const auto item = items_.find(waiting[i]);
    if (item == items_.end() || !seen.insert(waiting[i]).second) continue;
    const auto& [own, holders] = item->second;
    spots.insert(spots.end(), own.begin(), own.end());
    std::copy(holders.begin(), holders.end(), std::back_inserter(waiting));
  }
  return spots;
}

}  // namespace cerebro
