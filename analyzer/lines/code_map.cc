#include "analyzer/lines/code_map.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "analyzer/binary/machine_code.h"
#include "analyzer/lines/source_file.h"
#include "analyzer/lines/source_text.h"

namespace cerebro {
namespace {

// Functions that report an error and do not return are small.
constexpr size_t kMaxBytesOfFailing = 1024;
constexpr int kMaxBlocksOfCondition = 12;

bool NamesNoReturn(absl::string_view name) {
  for (const char* it :
       {"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail",
        "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume", "_ZSt9terminatev"}) {
    if (name == it) return true;
  }
  return absl::StrContains(name, "longjmp") ||
         absl::StrContains(name, "__throw_");
}

bool NeverReturns(const SymbolTable::Symbol& symbol) {
  const std::vector<Instruction> code =
      Disassemble(symbol.address, symbol.size);
  return !code.empty() &&
         std::none_of(code.begin(), code.end(), [&](const Instruction& it) {
           return it.kind == Instruction::kReturn ||
                  ((it.kind == Instruction::kJump ||
                    it.kind == Instruction::kBranch) &&
                   it.target() - symbol.address >= symbol.size);
         });
}

}  // namespace

const ObjectFile* CodeMap::AddObject(std::unique_ptr<ObjectFile> object) {
  lines_.Add(*object);
  return objects_.emplace_back(std::move(object)).get();
}

void CodeMap::AddFunction(std::string symbol, const ObjectFile* object,
                          uint64_t offset) {
  const FunctionId id = functions_.size();
  Function& function = functions_.emplace_back(Function{std::move(symbol)});
  flows_.emplace_back();
  if (object == nullptr) return;
  const uintptr_t address = object->image().base + offset;
  const SymbolTable::Symbol* found = object->symbols().Find(address);
  if (found == nullptr || found->address != address) return;
  function.object = object;
  function.address = address;
  function.size = found->size;
  by_address_.emplace(address, id);
  if (objects_.size() > 1) by_symbol_.emplace(function.symbol, id);
}

const ObjectFile* CodeMap::ObjectAt(uintptr_t address) const {
  for (const auto& object : objects_) {
    if (object->image().SegmentOf(address) != nullptr) return object.get();
  }
  return nullptr;
}

FunctionId CodeMap::FunctionAt(uintptr_t address) const {
  const ObjectFile* object = ObjectAt(address);
  if (object == nullptr) return kNoFunction;
  if (object->IsImport(address)) {
    const auto entry = by_symbol_.find(object->NameAt(address));
    return entry != by_symbol_.end() ? entry->second : kNoFunction;
  }
  const SymbolTable::Symbol* symbol = object->symbols().Find(address);
  const auto entry = by_address_.find(symbol != nullptr ? symbol->address : 0);
  return entry != by_address_.end() ? entry->second : kNoFunction;
}

const FlowGraph& CodeMap::Flow(FunctionId id) {
  if (flows_[id] != nullptr) return *flows_[id];
  const Function& it = functions_[id];
  flows_[id] = std::make_unique<FlowGraph>(
      it.object != nullptr && !it.object->CounterPcs(it.address).empty()
          ? ReadFlow(*it.object, it.address, it.size)
          : FlowGraph());
  return *flows_[id];
}

FlowGraph CodeMap::ReadFlow(const ObjectFile& object, uintptr_t address,
                            size_t size) {
  if (!IsReadable(object.image(), address, size)) return {};
  const std::vector<Instruction> code = Disassemble(address, size);
  if (code.empty()) return {};
  return BuildFlowGraph(
      object.image(), code, object.CounterPcs(address),
      [&](uintptr_t callee) { return KindOf(object, callee); });
}

Callee CodeMap::KindOf(const ObjectFile& object, uintptr_t callee) {
  const auto [entry, is_new] = callees_.try_emplace(callee, Callee::kOrdinary);
  if (!is_new) return entry->second;
  const absl::string_view name = object.NameAt(callee);
  const SymbolTable::Symbol* symbol = object.symbols().Find(callee);
  if (NamesSanitizerReport(name)) {
    entry->second = Callee::kSanitizerReport;
  } else if (NamesNoReturn(name) ||
             (symbol != nullptr && symbol->size <= kMaxBytesOfFailing &&
              !object.CounterPcs(callee).empty() && NeverReturns(*symbol))) {
    entry->second = Callee::kNeverReturns;
  }
  return entry->second;
}

std::string CodeMap::CodeAt(SourceLine line) {
  if (line.line == 0) return "";
  const auto [entry, is_new] = sources_.try_emplace(line.file);
  if (auto source =
          is_new ? ReadSource(lines_.files()[line.file]) : std::nullopt;
      source && !source->is_newer)
    entry->second = std::move(source->lines);
  bool is_in_comment = false;
  return line.line <= entry->second.size()
             ? CodeOf(entry->second[line.line - 1], is_in_comment)
             : "";
}

// The compiler gives some branches no line.
SourceLine CodeMap::ConditionOf(Spot spot) {
  const FlowGraph::Block& block = BlockAt(spot);
  SourceLine line;
  lines_.ForEachFrame({block.last, block.end},
                      [&](SourceLine, const std::string&) { line.line = 1; });
  const bool has_line = line.line > 0;
  line = lines_.UserLineAt(block.last);
  for (uintptr_t at = block.last;
       !has_line && line.line == 0 && at-- > block.address;)
    line = lines_.UserLineAt(at);
  return line;
}

std::vector<FlowGraph::Call> CodeMap::CallsOfCondition(Spot spot) {
  const SourceLine condition = ConditionOf(spot);
  const std::vector<FlowGraph::Block>& blocks = Flow(spot.function).blocks;
  std::vector<FlowGraph::Call> calls;
  const FlowGraph::Block* block = &blocks[spot.block];
  for (int step = 0; step < kMaxBlocksOfCondition; ++step) {
    for (auto it = block->calls.rbegin(); it != block->calls.rend(); ++it) {
      if (lines_.UserLineAt(it->end - 1) == condition) calls.push_back(*it);
    }
    // Further back, a branch of the source's own has come between.
    if (block->is_counted() || block->predecessors.empty()) break;
    block = &blocks[block->predecessors[0]];
    const auto is_side = [&](uint32_t it) { return blocks[it].is_counted(); };
    if (std::any_of(block->successors.begin(), block->successors.end(),
                    is_side))
      break;
  }
  return calls;
}

}  // namespace cerebro
