#include "analyzer/lines/tested_allocation.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "analyzer/lines/names.h"
#include "analyzer/lines/source_text.h"

namespace cerebro {
namespace {

// A sanitizer's checks split what is one block of the source.
constexpr int kMaxBlocksBack = 8;
// A function with more may fail for many reasons.
constexpr size_t kMaxCountersOfWrapper = 12;
constexpr int kMaxWrappers = 2;

bool NamesAllocator(absl::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return absl::StartsWith(name, "_Zn") ||
         std::ranges::any_of(
             std::initializer_list<const char*>{"malloc", "calloc", "realloc",
                                                "strdup", "strndup", "memalign",
                                                "aligned_alloc"},
             [&](const char* word) { return absl::StrContains(lower, word); });
}

bool IsInstrumentation(absl::string_view name) {
  return absl::StartsWith(name, "__sanitizer_") ||
         absl::StartsWith(name, "__asan_") ||
         absl::StartsWith(name, "__msan_") || absl::StartsWith(name, "__tsan_");
}

// Whether `callee` is an allocator, or a small function that has called one.
bool Allocates(BlockCoverage& coverage, const ObjectFile& object,
               uintptr_t callee, int wrappers) {
  const absl::string_view name = object.NameAt(callee);
  if (callee == 0 || IsInstrumentation(name)) return false;
  if (NamesAllocator(name)) return true;
  CodeMap& map = coverage.map();
  const FunctionId id = map.FunctionAt(callee);
  if (wrappers == 0 || id == kNoFunction) return false;
  const std::vector<FlowGraph::Block>& blocks = map.Flow(id).blocks;
  if (std::ranges::count_if(blocks, &FlowGraph::Block::is_counted) >
      std::ptrdiff_t{kMaxCountersOfWrapper})
    return false;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    for (const FlowGraph::Call& call : blocks[block].calls) {
      if (coverage.HasRun({id, block}) &&
          Allocates(coverage, *map.functions()[id].object, call.callee,
                    wrappers - 1))
        return true;
    }
  }
  return false;
}

const FlowGraph::Call* LastCallBefore(CodeMap& map, Spot gate) {
  const ObjectFile& object = *map.functions()[gate.function].object;
  for (int step = 0; step < kMaxBlocksBack; ++step) {
    const FlowGraph::Block& block = map.BlockAt(gate);
    for (auto it = block.calls.rbegin(); it != block.calls.rend(); ++it) {
      if (!IsInstrumentation(object.NameAt(it->callee))) return &*it;
    }
    if (block.is_counted() || block.predecessors.empty()) break;
    gate.block = block.predecessors[0];
  }
  return nullptr;
}

// The last name that is assigned to, in the call's line or the one before.
std::string AssignedAt(CodeMap& map, SourceLine line) {
  for (const uint32_t back : {0, 1}) {
    const std::string code = map.CodeAt({line.file, line.line - back});
    const size_t equals = code.find('=');
    if (equals == code.npos) continue;
    const auto words = WordsOf(absl::string_view(code).substr(0, equals));
    return words.empty() ? "" : std::string(words.back());
  }
  return "";
}

}  // namespace

// The machine code does not tell what a branch tests, but the source does.
std::string TestedAllocation(BlockCoverage& coverage, Spot gate) {
  CodeMap& map = coverage.map();
  const FlowGraph::Call* const call = LastCallBefore(map, gate);
  if (call == nullptr) return "";
  const ObjectFile& object = *map.functions()[gate.function].object;
  std::string name;
  if (Allocates(coverage, object, call->callee, kMaxWrappers)) {
    name = ShortName(std::string(object.NameAt(call->callee)));
  } else if (call->callee == 0) {
    const std::string code = map.CodeAt(map.lines().UserLineAt(call->end - 1));
    const auto words = WordsOf(code);
    const auto pointer = std::ranges::find_if(words, NamesAllocator);
    if (pointer != words.end()) name = std::string(*pointer);
  }
  if (name.empty()) return "";
  const SourceLine condition = map.ConditionOf(gate);
  std::vector<SourceLine> lines;
  map.lines().ForEachFrame(
      {call->end - 1, call->end},
      [&](SourceLine it, const std::string&) { lines.push_back(it); });
  const std::string code = map.CodeAt(condition);
  const bool is_tested = std::ranges::any_of(lines, [&](SourceLine it) {
    return it == condition ||
           (it.file == condition.file && it.line < condition.line &&
            std::ranges::count(WordsOf(code), AssignedAt(map, it)) > 0);
  });
  return is_tested ? name : "";
}

}  // namespace cerebro
