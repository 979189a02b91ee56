#include "engine/detect/uninit/uninit_finder.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "analyzer/lines/names.h"
#include "engine/base/log.h"
#include "engine/base/random.h"
#include "engine/detect/symbols.h"
#include "engine/detect/uninit/filler.h"
#include "engine/feedback/raw_counters.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {
namespace {

using Behaviour = Filler::Behaviour;

// Against zeros: a negative number, a letter, and a small number.
constexpr uint8_t kValues[] = {0xFF, 'A', 1};
constexpr int kMaxBlocks = 16;
constexpr int kMaxPostponements = 16;
// A bit for each run that confirms a byte: whether it is filled. The order is
// irregular, so that no counter of the target's can keep step with it.
constexpr uint32_t kConfirmations = 0xD32C;
constexpr size_t kMaxUnstableNotes = 4;

std::vector<size_t> DifferingEdges(const std::string& a, const std::string& b) {
  std::vector<size_t> edges;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (a[i] != b[i]) edges.push_back(i);
  }
  return edges;
}

// Best one in a function that both runs have entered as often.
uintptr_t FirstDifferingPc(const std::string& a, const std::string& b) {
  uintptr_t first = 0;
  uintptr_t skipped_function = 0;
  for (const size_t edge : DifferingEdges(a, b)) {
    const uintptr_t pc = EdgePc(edge);
    if (first == 0) first = pc;
    const uintptr_t function = CodePlace::Of(pc).function;
    if (function == pc) skipped_function = function;
    if (function != skipped_function) return pc;
  }
  return first;
}

// A place whose behaviour one byte decides.
struct Use : fuzzer::Witness {
  uint64_t Fingerprint() const override { return 0; }
  void Testify(fuzzer::LineWriter write) override {
    write(heading);
    fuzzer::FormatStack(stack, write);
    filler->NameByte(variable, write);
  }
  uint64_t Key() const {
    const CodePlace place = CodePlace::Of(stack[0]);
    return static_cast<uint32_t>(
               HashOf(place.NameHash(), stack[0] - place.function)) |
           2;
  }

  Filler* filler = nullptr;
  Fill fill = {};  // Its last byte is the one.
  const char* heading = "";
  std::vector<uintptr_t> stack;
  std::string variable;
};

class UninitFinder {
 public:
  UninitFinder(Trials& trials, absl::string_view body, bool is_slow)
      : trials_(trials),
        body_(body),
        is_slow_(is_slow),
        filler_(trials, body) {}

  // Offers each use that it finds.
  void Search(absl::FunctionRef<void(Use&)> offer) {
    Behaviour zeros = filler_.Run({0});
    for (const uint8_t value : kValues) {
      if (!trials_.GoesOn() || filler_.Run({value}) == zeros) continue;
      // The first run may have filled a cache.
      zeros = filler_.Run({0});
      const Behaviour again = filler_.Run({0});
      if (again.counters != zeros.counters) return NoteUnstable(zeros, again);
      if (again.results != zeros.results) {
        filler_.IgnoreResults();
        zeros.results.clear();
      }
      if (!SearchWith(value, zeros, offer)) return;
    }
  }

  [[noreturn]] void Report(Use& use) {
    filler_.Trace(use.fill);
    trials_.Report(body_, use.fill.AsTrailer(use.Key()), Detector::kUninit,
                   Ending::kUninit, use);
  }

  Filler& filler() { return filler_; }

 private:
  // Returns false if the input is unstable.
  bool SearchWith(uint8_t value, Behaviour before,
                  absl::FunctionRef<void(Use&)> offer) {
    const Behaviour all = filler_.Run({value});
    const uint64_t total = std::min(filler_.fresh_bytes(), Fill::kAll);
    const std::vector<uint64_t> keys = KeysOf(before, all);
    TrialMemory* const memory = trials_.memory();
    if (memory != nullptr &&
        std::ranges::all_of(keys, [&](auto it) { return memory->Has(it); }))
      return true;
    // To find a use takes a hundred runs, and a quicker input may show it too.
    if (is_slow_ && memory->MarkAnother(HashOf(keys[0], 1), kMaxPostponements))
      return true;
    uint64_t done = 0;
    for (int block = 0; block < kMaxBlocks && before != all && done < total &&
                        trials_.GoesOn();
         ++block) {
      const Fill fill = {value, Bisect(done, total, [&](uint64_t bytes) {
                           return filler_.Run({value, bytes}) != before;
                         })};
      const Behaviour after = filler_.Run(fill);
      done = std::max(fill.bytes, filler_.block_end());
      if (!Confirm(fill, before, after)) return false;
      if (std::optional<Use> use = Locate(fill, before, after)) offer(*use);
      before = filler_.Run({value, done});
    }
    for (size_t i = 0; memory != nullptr && i < keys.size(); ++i)
      memory->Mark(keys[i]);
    return true;
  }

  // What an input shows of its uses, at no cost. Where only results differ,
  // any edge may have brought that about.
  static std::vector<uint64_t> KeysOf(const Behaviour& a, const Behaviour& b) {
    std::vector<uint64_t> keys;
    for (const size_t edge : DifferingEdges(a.counters, b.counters))
      keys.push_back(HashOf(TrialMemory::kFilledEdge, edge));
    if (!keys.empty() || a == b) return keys;
    for (size_t edge = 0; edge < a.counters.size(); ++edge) {
      if (a.counters[edge] != 0)
        keys.push_back(HashOf(TrialMemory::kFilledEdge, edge, 1));
    }
    return keys;
  }

  bool Confirm(Fill fill, const Behaviour& before, const Behaviour& after) {
    for (uint32_t bits = kConfirmations; bits != 0; bits >>= 1) {
      const bool is_filled = (bits & 1) != 0;
      const Behaviour& expected = is_filled ? after : before;
      const Behaviour seen =
          filler_.Run({fill.value, fill.bytes - (is_filled ? 0 : 1)});
      if (seen == expected) continue;
      NoteUnstable(expected, seen);
      return false;
    }
    return before != after;
  }

  std::optional<Use> Locate(Fill fill, const Behaviour& before,
                            const Behaviour& after) {
    Use use;
    use.filler = &filler_;
    use.fill = fill;
    if (before.counters != after.counters) {
      LocateBranch(before, after, use);
    } else {
      const size_t result =
          std::ranges::mismatch(before.results, after.results).in1 -
          before.results.begin();
      Filler::Sight sight = filler_.Look(fill, {.result = result});
      use.heading = "A result depends on memory that nobody has written:\n";
      use.stack = std::move(sight.stack);
      use.variable = std::move(sight.variable);
    }
    return use.stack.empty() ? std::nullopt : std::optional(std::move(use));
  }

  // Counters have no order, but the compares give one: the two runs part
  // between the last compare at which their counters agree, and the next.
  void LocateBranch(const Behaviour& before, const Behaviour& after, Use& use) {
    const auto look = [&](uint64_t compare) {
      return std::pair(
          filler_.Look({use.fill.value, use.fill.bytes - 1}, {compare}),
          filler_.Look(use.fill, {compare}));
    };
    const uint64_t next =
        Bisect(0, filler_.Look(use.fill, {}).compares + 1, [&](uint64_t it) {
          const auto [without, with] = look(it);
          return without.counters != with.counters;
        });
    const auto [first, second] = look(next);
    const auto [without, with] = look(next > 1 ? next - 1 : UINT64_MAX);
    use.variable = with.variable;
    const bool have_parted = first.counters != second.counters;
    if (have_parted && !with.stack.empty() &&
        without.operands != with.operands &&
        !(hooks::LooksLikeAddress(with.operands.second) &&
          hooks::LooksLikeAddress(without.operands.second))) {
      use.heading = "A branch depends on memory that nobody has written:\n";
      use.stack = with.stack;
      return;
    }
    // No hook sees a test of a pointer, a flag or a float.
    const uintptr_t pc =
        have_parted ? FirstDifferingPc(first.counters, second.counters)
                    : FirstDifferingPc(before.counters, after.counters);
    if (pc == 0) return;
    use.heading =
        "The branch to this code depends on memory that nobody has written:\n";
    for (const Filler::Sight* sight : {&with, &second, &first}) {
      const auto own = std::ranges::find_if(sight->stack, [&](uintptr_t it) {
        return CodePlace::Of(it).function == CodePlace::Of(pc).function;
      });
      if (own == sight->stack.end() || !use.stack.empty()) continue;
      use.stack.assign(own, sight->stack.end());
      if (use.variable.empty()) use.variable = sight->variable;
    }
    use.stack.resize(std::max<size_t>(1, use.stack.size()));
    use.stack[0] = pc;
  }

  void NoteUnstable(const Behaviour& a, const Behaviour& b) const {
    TrialMemory* const memory = trials_.memory();
    const uintptr_t pc = FirstDifferingPc(a.counters, b.counters);
    const CodePlace place = CodePlace::Of(pc);
    const uint64_t topic = HashOf(TrialMemory::kNote, Trailer::kUninit);
    if (memory != nullptr &&
        !(memory->Mark(HashOf(topic, place.NameHash(), 0)) &&
          memory->MarkAnother(topic, kMaxUnstableNotes)))
      return;
    trials_.Note(absl::StrCat(
        "WARNING: -detect=uninit: the target is unstable: with the same input "
        "and memory, two runs differ in ",
        pc == 0 ? "their results"
        : place.name.empty()
            ? absl::StrCat("the code at offset 0x", absl::Hex(place.offset))
            : Printable(ShortName(std::string(place.name))),
        ". Such inputs are not checked. Look for random numbers, the time, "
        "addresses, or state that outlasts a run."));
  }

  Trials& trials_;
  const absl::string_view body_;
  const bool is_slow_;
  Filler filler_;
};

}  // namespace

void FindUninit(Trials& trials, absl::string_view body, bool is_slow) {
  TrialMemory& memory = *trials.memory();
  UninitFinder finder(trials, body, is_slow);
  finder.Search([&](Use& use) {
    if (!memory.Mark(HashOf(TrialMemory::kUnwrittenUse, use.Key()))) return;
    if (const auto text = memory.Store(body)) memory.refills.Add(*text);
    finder.Report(use);
  });
}

void ReplayUninit(Trials& trials, absl::string_view body,
                  const Trailer& trailer) {
  const uint64_t wanted = trailer.numbers[0];
  UninitFinder finder(trials, body, /*is_slow=*/false);
  if (wanted == Fill::kCrash || wanted == Fill::kThisFillOnly)
    finder.filler().Trace(Fill::Of(trailer));
  if (wanted == Fill::kThisFillOnly) return;
  std::optional<Use> first;
  finder.Search([&](Use& use) {
    if (use.Key() == wanted) finder.Report(use);
    if (!first) first = use;
  });
  if (first) finder.Report(*first);
}

}  // namespace cerebro
