#include "analyzer/model/profile_lookup.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "analyzer/model/profile_symbol.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

using Entries = std::vector<uint32_t>;

absl::string_view BaseName(absl::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

// Keeps the entries that satisfy `predicate`, unless none does.
template <typename Predicate>
void Prefer(Entries& entries, Predicate predicate) {
  if (std::any_of(entries.begin(), entries.end(), predicate)) {
    std::erase_if(entries, [&](uint32_t entry) { return !predicate(entry); });
  }
}

// Finds the entries that a symbol's name allows.
class NameIndex {
 public:
  explicit NameIndex(const Profile& profile) : profile_(profile) {
    for (uint32_t i = 0; i < profile.functions.size(); ++i) {
      const ProfileFunction& function = profile.functions[i];
      AddSymbol(
          function.linkage_name.empty() ? function.name : function.linkage_name,
          i);
      for (const std::string& other : function.other_linkage_names) {
        AddSymbol(other, i);
      }
    }
  }

  Entries Find(absl::string_view symbol) {
    const auto it = by_symbol_.find(StripSymbolSuffix(symbol));
    if (it != by_symbol_.end()) return it->second;
    return absl::StartsWith(symbol, "_Z") ? FindByOutline(symbol) : Entries();
  }

 private:
  void AddSymbol(absl::string_view symbol, uint32_t entry) {
    // Each compiler numbers lambdas in its own way.
    if (absl::StartsWith(symbol, "_Z") &&
        absl::StrContains(profile_.functions[entry].name, "lambda#")) {
      return;
    }
    by_symbol_[StripSymbolSuffix(symbol)].push_back(entry);
  }

  // Covers template instances, lambdas, the variants of constructors and
  // destructors, and manglings that depend on the standard library.
  Entries FindByOutline(absl::string_view symbol) {
    if (outlines_.empty()) BuildOutlines();
    const NameOutline wanted = OutlineName(DemangleSymbol(symbol));
    const auto it = by_path_.find(wanted.path);
    if (it == by_path_.end()) return {};
    Entries entries = it->second;
    const auto same_count = [&](uint32_t entry) {
      return outlines_[entry].parameter_count == wanted.parameter_count;
    };
    std::erase_if(entries, [&](uint32_t entry) {
      if (profile_.functions[entry].linkage_name.empty()) return false;
      const NameOutline& outline = outlines_[entry];
      if (outline.is_generic != wanted.is_generic) return true;
      return !outline.is_generic && !(outline.parameters && same_count(entry));
    });
    Prefer(entries, [&](uint32_t entry) {
      return outlines_[entry].parameters == wanted.parameters;
    });
    Prefer(entries, same_count);
    return entries;
  }

  void BuildOutlines() {
    for (uint32_t i = 0; i < profile_.functions.size(); ++i) {
      const ProfileFunction& function = profile_.functions[i];
      NameOutline outline = OutlineName(function.name);
      by_path_[outline.path].push_back(i);
      if (absl::StartsWith(function.linkage_name, "_Z")) {
        const std::string path = std::move(outline.path);
        outline = OutlineName(DemangleSymbol(function.linkage_name));
        if (outline.path != path) by_path_[outline.path].push_back(i);
      }
      outlines_.push_back(std::move(outline));
    }
  }

  const Profile& profile_;
  absl::flat_hash_map<absl::string_view, Entries> by_symbol_;
  // Built on first use, which a C program never makes.
  std::vector<NameOutline> outlines_;
  absl::flat_hash_map<std::string, Entries> by_path_;
};

class Lookup {
 public:
  Lookup(const Profile& profile, const ProgramModel& model)
      : profile_(profile),
        model_(model),
        entries_(model.functions.size(), kNoEntry),
        callers_(model.functions.size()) {
    NameIndex index(profile);
    for (FunctionId id = 0; id < model.functions.size(); ++id) {
      const ProgramFunction& function = model.functions[id];
      candidates_.push_back(function.linkage_name.empty()
                                ? Entries()
                                : index.Find(function.linkage_name));
      units_.push_back(UnitOf(function));
      model_has_units_ |= !function.file.empty();
      for (FunctionId callee : function.callees) callers_[callee].push_back(id);
    }
    FindUnityUnits();
  }

  std::vector<uint32_t> Run() && {
    // Symbols that nothing in their names or units tells apart.
    std::map<std::pair<Entries, std::string>, std::vector<FunctionId>> ties;
    for (FunctionId id = 0; id < entries_.size(); ++id) {
      FilterByUnit(id);
      if (candidates_[id].size() == 1) entries_[id] = candidates_[id][0];
      if (candidates_[id].size() > 1) {
        ties[{candidates_[id], units_[id]}].push_back(id);
      }
    }
    for (auto& [key, symbols] : ties) BreakTie(key.first, symbols);
    return std::move(entries_);
  }

 private:
  // A unit that the profile lacks may hold its files all the same: an
  // amalgamation, a harness that includes a source file, or the output of
  // link-time optimisation. Then most of its local names are known.
  void FindUnityUnits() {
    const absl::flat_hash_set<std::string> known = ProfileUnits(profile_);
    absl::flat_hash_map<std::string, std::pair<size_t, size_t>> counts;
    for (FunctionId id = 0; id < units_.size(); ++id) {
      if (units_[id].empty() || known.contains(units_[id])) continue;
      auto& [found, missing] = counts[units_[id]];
      ++(candidates_[id].empty() ? missing : found);
    }
    for (const auto& [unit, count] : counts) {
      if (count.first >= 2 && count.first > count.second) unity_.insert(unit);
    }
  }

  void FilterByUnit(FunctionId id) {
    const std::string& unit = units_[id];
    const auto in_unit = [&](uint32_t entry) {
      const ProfileFunction& function = profile_.functions[entry];
      return BaseName(function.file) == unit ||
             std::count(function.units.begin(), function.units.end(), unit) > 0;
    };
    const auto is_local = [&](uint32_t entry) {
      return profile_.functions[entry].is_local;
    };
    Entries& entries = candidates_[id];
    // ThinLTO makes local functions global, and marks them.
    const bool unit_is_lost =
        unit.empty()
            ? !model_has_units_ ||
                  absl::StrContains(model_.functions[id].linkage_name, '.')
            : unity_.contains(unit) || absl::EndsWith(unit, ".o");
    if (unit_is_lost) return;
    if (!unit.empty()) Prefer(entries, in_unit);
    std::erase_if(entries, [&](uint32_t entry) {
      return is_local(entry) && !in_unit(entry);
    });
  }

  bool Calls(uint32_t caller, uint32_t callee) const {
    if (caller == kNoEntry || callee == kNoEntry) return false;
    const Entries& calls = profile_.functions[caller].direct_calls;
    return std::binary_search(calls.begin(), calls.end(), callee);
  }

  // Counts the calls in the machine code that `entry` would explain.
  size_t Evidence(FunctionId id, uint32_t entry) const {
    size_t count = 0;
    for (FunctionId caller : callers_[id]) {
      count += Calls(entries_[caller], entry);
    }
    for (FunctionId callee : model_.functions[id].callees) {
      count += Calls(entry, entries_[callee]);
    }
    return count;
  }

  // Sorts both lists so that equal positions are the likeliest pairs.
  void Align(Entries& entries, std::vector<FunctionId>& symbols) const {
    if (entries.size() == symbols.size() &&
        absl::StrContains(profile_.functions[entries[0]].name, "lambda#")) {
      // No lambda was inlined away, and their numbers rise through the source.
      absl::flat_hash_map<FunctionId, int> numbers;
      for (FunctionId id : symbols) {
        numbers[id] =
            OutlineName(DemangleSymbol(model_.functions[id].linkage_name))
                .lambda_number;
      }
      std::stable_sort(symbols.begin(), symbols.end(),
                       [&](auto a, auto b) { return numbers[a] < numbers[b]; });
      return;
    }
    // Largest first, as the small ones are those that get inlined.
    std::stable_sort(entries.begin(), entries.end(), [&](auto a, auto b) {
      return profile_.functions[a].cyclomatic >
             profile_.functions[b].cyclomatic;
    });
    std::stable_sort(symbols.begin(), symbols.end(), [&](auto a, auto b) {
      return model_.functions[a].cyclomatic > model_.functions[b].cyclomatic;
    });
  }

  void BreakTie(Entries entries, std::vector<FunctionId>& symbols) {
    Align(entries, symbols);
    for (size_t rank = 0; rank < symbols.size(); ++rank) {
      const FunctionId id = symbols[rank];
      uint32_t best = entries[std::min(rank, entries.size() - 1)];
      size_t best_evidence = Evidence(id, best);
      for (const uint32_t entry : entries) {
        const size_t evidence = Evidence(id, entry);
        if (evidence > best_evidence) {
          best = entry;
          best_evidence = evidence;
        }
      }
      entries_[id] = best;
    }
  }

  const Profile& profile_;
  const ProgramModel& model_;
  // Indexed by FunctionId.
  std::vector<uint32_t> entries_;
  std::vector<std::vector<FunctionId>> callers_;
  std::vector<Entries> candidates_;
  std::vector<std::string> units_;

  bool model_has_units_ = false;  // `strip --strip-debug` removes them.
  absl::flat_hash_set<std::string> unity_;
};

}  // namespace

absl::flat_hash_set<std::string> ProfileUnits(const Profile& profile) {
  absl::flat_hash_set<std::string> units;
  for (const ProfileFunction& function : profile.functions) {
    units.emplace(BaseName(function.file));
    units.insert(function.units.begin(), function.units.end());
  }
  return units;
}

std::string UnitOf(const ProgramFunction& function) {
  return ToUtf8(BaseName(function.file));
}

std::vector<uint32_t> LookUpEntries(const Profile& profile,
                                    const ProgramModel& model) {
  return Lookup(profile, model).Run();
}

}  // namespace cerebro
