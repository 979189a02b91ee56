#include "analyzer/model/profile_match.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "analyzer/model/profile_lookup.h"
#include "analyzer/model/profile_symbol.h"

namespace cerebro {
namespace {

// A profile is stale when it lacks this share of the functions it should have.
constexpr double kStaleShare = 0.05;
// A call to a template could mean any instance. Linking more than a few would
// multiply the callee's weight.
constexpr size_t kMaxCopiesPerCall = 4;

// A function together with everything that was inlined into it.
struct Folded {
  Metrics metrics{};
  std::vector<uint32_t> callees;  // Entries that have symbols.
  absl::flat_hash_set<std::string> external_calls;
  bool lost_a_callee = false;  // It calls an entry that has no symbol.
};

double Median(std::vector<double> values, double fallback) {
  if (values.empty()) return fallback;
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// Whether a profile of the symbol's source would have an entry for it. The
// compiler writes some functions itself, and system headers supply others.
bool IsWrittenByUser(absl::string_view symbol, const NameOutline& outline) {
  const absl::string_view path = outline.path;
  if (path.empty() || path[0] == '_' || outline.is_generic ||
      absl::StartsWith(path, "std::") || absl::StrContains(symbol, "san.") ||
      absl::StrContains(symbol, "sancov.") || IsFragmentSymbol(symbol)) {
    return false;
  }
  const size_t colons = path.rfind("::");
  if (colons == absl::string_view::npos) return true;
  const absl::string_view name = path.substr(colons + 2);
  const bool is_constructor = absl::EndsWith(path.substr(0, colons), name);
  return !is_constructor && !absl::StartsWith(name, "~") &&
         !absl::StartsWith(name, "operator");
}

class Matcher {
 public:
  Matcher(const Profile& profile, ProgramModel& model)
      : profile_(profile),
        functions_(model.functions),
        entries_(LookUpEntries(profile, model)),
        symbols_(profile.functions.size()),
        folded_(profile.functions.size()),
        was_folded_(profile.functions.size()) {
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (entries_[id] == kNoEntry) continue;
      linked_files_.insert(profile.functions[entries_[id]].file);
      if (IsMeasured(id)) symbols_[entries_[id]].push_back(id);
    }
    for (uint32_t entry = 0; entry < symbols_.size(); ++entry) {
      if (!symbols_[entry].empty()) folded_[entry] = Fold(entry);
    }
  }

  ProfileMatch Apply() {
    ProfileMatch match = Judge();
    RescaleEstimates();
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (IsMeasured(id)) AddCalls(id);
    }
    // Last, since the steps above read the estimates and the units.
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (entries_[id] == kNoEntry) continue;
      ProgramFunction& function = functions_[id];
      function.file = profile_.functions[entries_[id]].file;
      function.line = profile_.functions[entries_[id]].line;
      if (!IsMeasured(id)) continue;
      function.cyclomatic = folded_[entries_[id]].metrics.cyclomatic;
      function.halstead_bugs = folded_[entries_[id]].metrics.halstead_bugs;
    }
    return match;
  }

 private:
  // A fragment keeps its estimate, or its function would count twice.
  bool IsMeasured(FunctionId id) const {
    return entries_[id] != kNoEntry &&
           !IsFragmentSymbol(functions_[id].linkage_name);
  }

  // An ordinary function from a file of which the model has nothing was not
  // inlined: the file is not linked in, or not instrumented.
  bool CanBeInlined(const ProfileFunction& function) const {
    return function.is_local || function.is_inline ||
           linked_files_.contains(function.file);
  }

  Folded Fold(uint32_t root) {
    Folded folded;
    folded.metrics.cyclomatic = 1;
    absl::flat_hash_set<uint32_t> seen = {root};
    std::vector<uint32_t> pending = {root};
    while (!pending.empty()) {
      const ProfileFunction& function = profile_.functions[pending.back()];
      pending.pop_back();
      folded.metrics.cyclomatic += std::max(function.cyclomatic - 1, 0.0);
      folded.metrics.halstead_bugs += function.halstead_bugs;
      for (const std::string& name : function.external_calls) {
        folded.external_calls.insert(OutlineName(name).path);
      }
      for (const uint32_t callee : function.direct_calls) {
        if (!seen.insert(callee).second) continue;
        if (!symbols_[callee].empty()) {
          folded.callees.push_back(callee);
          continue;
        }
        folded.lost_a_callee = true;
        if (CanBeInlined(profile_.functions[callee])) {
          was_folded_[callee] = true;
          pending.push_back(callee);
        }
      }
      for (const uint32_t callee : function.indirect_calls) {
        if (!symbols_[callee].empty() && seen.insert(callee).second) {
          folded.callees.push_back(callee);
        }
      }
    }
    return folded;
  }

  void AddCalls(FunctionId id) {
    ProgramFunction& caller = functions_[id];
    absl::flat_hash_set<uint32_t> in_machine_code;
    for (FunctionId callee : caller.callees) {
      in_machine_code.insert(entries_[callee]);
    }
    for (const uint32_t entry : folded_[entries_[id]].callees) {
      if (in_machine_code.contains(entry)) continue;
      const std::vector<FunctionId>& copies = symbols_[entry];
      const auto own = std::find_if(copies.begin(), copies.end(), [&](auto c) {
        return !caller.file.empty() && functions_[c].file == caller.file;
      });
      if (own != copies.end()) {
        caller.callees.push_back(*own);
      } else {
        caller.callees.insert(
            caller.callees.end(), copies.begin(),
            copies.begin() + std::min(copies.size(), kMaxCopiesPerCall));
      }
    }
  }

  // Uses the median of measured / estimated, which one outlier cannot move.
  void RescaleEstimates() {
    std::vector<double> cyclomatic_ratios;
    std::vector<double> bug_ratios;
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      const ProgramFunction& function = functions_[id];
      if (!IsMeasured(id) || function.edge_count == 0) continue;
      const Metrics& measured = folded_[entries_[id]].metrics;
      // Functions without a branch agree on any scale.
      if (function.cyclomatic > 1) {
        cyclomatic_ratios.push_back(measured.cyclomatic / function.cyclomatic);
      }
      if (function.halstead_bugs > 0) {
        bug_ratios.push_back(measured.halstead_bugs / function.halstead_bugs);
      }
    }
    const double cyclomatic_scale = Median(std::move(cyclomatic_ratios), 1);
    const double bug_scale = Median(std::move(bug_ratios), 1);
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (IsMeasured(id)) continue;
      ProgramFunction& function = functions_[id];
      if (function.cyclomatic > 1) {
        function.cyclomatic =
            std::max(1.0, function.cyclomatic * cyclomatic_scale);
      }
      function.halstead_bugs *= bug_scale;
    }
  }

  // Marks the functions that lie between two of one source file. Linkers keep
  // a file's functions together, but for inline ones.
  std::vector<bool> FindEnclosed() const {
    std::vector<FunctionId> order;
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (functions_[id].address != 0) order.push_back(id);
    }
    std::sort(order.begin(), order.end(), [&](auto a, auto b) {
      return functions_[a].address < functions_[b].address;
    });
    std::vector<bool> enclosed(functions_.size());
    const std::string* open_file = nullptr;
    std::vector<FunctionId> gap;
    for (FunctionId id : order) {
      if (entries_[id] == kNoEntry) gap.push_back(id);
      if (!IsMeasured(id)) continue;
      const ProfileFunction& entry = profile_.functions[entries_[id]];
      if (entry.is_inline) continue;
      if (open_file != nullptr && *open_file == entry.file) {
        for (FunctionId inner : gap) {
          // A C++ function here may be an inline one from a system header.
          enclosed[inner] =
              !absl::StartsWith(functions_[inner].linkage_name, "_ZN");
        }
      }
      open_file = &entry.file;
      gap.clear();
    }
    return enclosed;
  }

  // Returns the functions with no entry that belong to the profiled source.
  std::vector<std::string> FindUnexpected() const {
    const absl::flat_hash_set<std::string> units = ProfileUnits(profile_);
    const std::vector<bool> enclosed = FindEnclosed();
    std::vector<std::vector<uint32_t>> caller_entries(functions_.size());
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (!IsMeasured(id)) continue;
      for (FunctionId callee : functions_[id].callees) {
        caller_entries[callee].push_back(entries_[id]);
      }
    }
    std::vector<std::string> unexpected;
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      const ProgramFunction& function = functions_[id];
      if (entries_[id] != kNoEntry || function.edge_count == 0) continue;
      const bool in_profiled_file =
          enclosed[id] ||
          (!function.file.empty() && units.contains(UnitOf(function)));
      if (!in_profiled_file && caller_entries[id].empty()) continue;
      const NameOutline outline =
          OutlineName(DemangleSymbol(function.linkage_name));
      // A caller has lost one callee and gained this one.
      const bool renamed =
          !absl::StartsWith(function.linkage_name, "_ZN") &&
          std::any_of(caller_entries[id].begin(), caller_entries[id].end(),
                      [&](uint32_t entry) {
                        const Folded& caller = folded_[entry];
                        return caller.lost_a_callee &&
                               !caller.external_calls.contains(outline.path);
                      });
      if ((in_profiled_file || renamed) &&
          IsWrittenByUser(function.linkage_name, outline)) {
        unexpected.push_back(outline.path);
      }
    }
    return unexpected;
  }

  // Every fuzzer has the same entry points, so those show nothing.
  bool IsOfAnotherProgram() const {
    bool any_linked = false;
    bool any_missing = false;
    for (uint32_t entry = 0; entry < symbols_.size(); ++entry) {
      const ProfileFunction& function = profile_.functions[entry];
      if (absl::StartsWith(function.name, "LLVMFuzzer")) {
        any_linked |= !symbols_[entry].empty();
      } else if (!symbols_[entry].empty()) {
        return false;
      } else {
        any_missing |=
            !function.is_local && !function.is_inline && !was_folded_[entry];
      }
    }
    return any_missing || !any_linked;
  }

  ProfileMatch Judge() const {
    ProfileMatch match;
    bool has_names = false;
    for (FunctionId id = 0; id < functions_.size(); ++id) {
      if (functions_[id].edge_count == 0) continue;
      ++match.instrumented;
      match.matched += entries_[id] != kNoEntry;
      has_names |= !functions_[id].linkage_name.empty();
    }
    match.folded = std::count(was_folded_.begin(), was_folded_.end(), true);
    match.unexpected = FindUnexpected();
    const size_t lacking = match.unexpected.size();
    // A stripped binary matches nothing, through no fault of the profile.
    match.looks_stale =
        has_names && (IsOfAnotherProgram() ||
                      lacking > kStaleShare * (match.matched + lacking));
    return match;
  }

  const Profile& profile_;
  std::vector<ProgramFunction>& functions_;
  const std::vector<uint32_t> entries_;  // Indexed by FunctionId.
  // Indexed by entry.
  std::vector<std::vector<FunctionId>> symbols_;
  std::vector<Folded> folded_;
  std::vector<bool> was_folded_;

  absl::flat_hash_set<absl::string_view> linked_files_;
};

}  // namespace

ProfileMatch ApplyProfile(const Profile& profile, ProgramModel& model) {
  return Matcher(profile, model).Apply();
}

}  // namespace cerebro
