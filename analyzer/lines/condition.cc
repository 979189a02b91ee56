#include "analyzer/lines/condition.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/lines/names.h"
#include "analyzer/lines/tested_allocation.h"

namespace cerebro {
namespace {

// With fewer, the same values may be chance.
constexpr int64_t kLeastRunsToJudge = 8;

std::string FunctionOf(CodeMap& map, Spot gate, SourceLine line) {
  const FlowGraph::Block& block = map.BlockAt(gate);
  std::string symbol = map.functions()[gate.function].symbol;
  map.lines().ForEachFrame({block.address, block.end},
                           [&](SourceLine it, const std::string& inlined) {
                             if (it == line && !inlined.empty())
                               symbol = inlined;
                           });
  return ShortName(symbol);
}

// Empty for the instrumentation's own.
std::string NameOfCallee(const ObjectFile& object, uintptr_t callee) {
  if (callee == 0) return "a call through a pointer";
  const absl::string_view name = object.NameAt(callee);
  for (const char* start : {"__sanitizer_", "__asan_", "__msan_", "__tsan_"}) {
    if (absl::StartsWith(name, start)) return "";
  }
  return ShortName(std::string(name));
}

}  // namespace

std::string Condition::Advice() const {
  switch (effect) {
    case kSetByBlocked:
      return absl::StrCat("No input has changed it yet: ", setter,
                          ", which has not run.");
    case kSetOutOfReach:
      return absl::StrCat("The harness has to change: ", setter,
                          ", which is out of its reach.");
    case kSetByRun:
      return absl::StrCat("No input has changed it yet: ", setter,
                          ", which has run. Look there.");
    case kUnseen:
      if (!callee.empty())
        return absl::StrCat("It tests the result of ", callee, ". Look there.");
      return "It tests a pointer, a flag or a float, which cannot be seen. If "
             "the harness chooses that, the harness has to change.";
    case kAllocation:
      return absl::StrCat("It tests whether ", callee,
                          " could allocate, which inputs do not decide. Use "
                          "-detect=alloc; its runs do not count as coverage.");
    case kPointer:
      return "No call through a pointer has gone there.";
    case kFewRuns:
      return "Too few inputs have come here to tell what effect they have.";
    case kResult:
      return absl::StrCat("It tests the result of ", callee,
                          ", which was the same for all ", seen.runs,
                          " inputs examined. Look there.");
    case kNone:
      return absl::StrCat("The input has no effect on it in ", seen.runs,
                          " runs: unless other blocked code sets it, the "
                          "harness has to change.");
    default:
      return "The input affects it: add a seed or a dictionary entry that "
             "passes it.";
  }
}

Condition DescribeGate(BlockCoverage& coverage, Spot gate,
                       const SeenCompares& compares) {
  CodeMap& map = coverage.map();
  const CodeMap::Function& function = map.functions()[gate.function];
  Condition condition;
  condition.line = map.ConditionOf(gate);
  condition.function = FunctionOf(map, gate, condition.line);
  const FlowGraph::Block& block = map.BlockAt(gate);
  if (std::all_of(block.successors.begin(), block.successors.end(),
                  [&](uint32_t it) {
                    const Spot next = {gate.function, it};
                    return coverage.HasRun(next) || map.BlockAt(next).reports;
                  })) {
    condition.effect = Condition::kPointer;
    return condition;
  }
  // What memcmp has seen says more than what it returns, and comes first.
  for (const FlowGraph::Call& call : map.CallsOfCondition(gate)) {
    const auto seen =
        compares.find({gate.function, call.end - function.address});
    if (seen == compares.end()) {
      if (condition.callee.empty())
        condition.callee = NameOfCallee(*function.object, call.callee);
    } else if (condition.seen.runs == 0 ||
               (condition.callee.empty() &&
                (absl::StrContains(seen->second.values, '"') ||
                 seen->second.varies > condition.seen.varies))) {
      condition.seen = seen->second;
    }
  }
  condition.effect = condition.seen.runs == 0 ? Condition::kUnseen
                     : condition.seen.varies  ? Condition::kVaries
                     : condition.seen.runs < kLeastRunsToJudge
                         ? Condition::kFewRuns
                     : condition.callee.empty() ? Condition::kNone
                                                : Condition::kResult;
  if (std::string allocator =
          condition.seen.varies ? "" : TestedAllocation(coverage, gate);
      !allocator.empty()) {
    condition.effect = Condition::kAllocation;
    condition.callee = std::move(allocator);
  }
  return condition;
}

}  // namespace cerebro
