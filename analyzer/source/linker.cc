#include "analyzer/source/linker.h"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"

namespace cerebro::source {
namespace {

using Functions = std::vector<const UnitFunction*>;
using Indices = std::set<uint32_t>;

std::string BaseName(const std::string& path) {
  return std::filesystem::path(path).filename();
}

// Units may see one definition with different macros. The largest view counts.
void MergeFunction(UnitFunction from, UnitFunction& into) {
  if (std::tie(from.cyclomatic, from.halstead_bugs, from.parameters, from.usr,
               from.is_local, from.is_inline) >
      std::tie(into.cyclomatic, into.halstead_bugs, into.parameters, into.usr,
               into.is_local, into.is_inline)) {
    std::swap(from, into);
  }
  into.has_instance |= from.has_instance;
  into.linkage_names.merge(from.linkage_names);
  into.candidates.merge(from.candidates);
  Merge(from.calls, into.calls);
}

// Returns the deepest directory, with its final slash, that holds every file;
// or "" if that is the root.
std::string CommonDirectory(const Functions& functions) {
  if (functions.empty()) return "";
  std::string common = functions[0]->file;
  for (const UnitFunction* function : functions) {
    common.erase(std::mismatch(common.begin(), common.end(),
                               function->file.begin(), function->file.end())
                     .first,
                 common.end());
  }
  common.resize(common.rfind('/') + 1);
  return common == "/" ? "" : common;
}

// Local functions of one name in different files are not overloads.
std::vector<bool> FindOverloaded(const Functions& functions) {
  const auto scope = [](const UnitFunction& function) {
    return std::pair<absl::string_view, absl::string_view>(
        function.name, function.is_local ? function.file : absl::string_view());
  };
  std::map<std::pair<absl::string_view, absl::string_view>,
           std::set<absl::string_view>>
      signatures;
  for (const UnitFunction* function : functions) {
    // A C name has no overloads, even where it is compiled as C++.
    if (!function->parameters.empty() &&
        !function->linkage_names.contains(function->name)) {
      signatures[scope(*function)].insert(function->parameters);
    }
  }
  std::vector<bool> overloaded;
  for (const UnitFunction* function : functions) {
    overloaded.push_back(signatures[scope(*function)].size() > 1);
  }
  return overloaded;
}

class CallResolver {
 public:
  CallResolver(const Functions& functions,
               const std::map<std::string, std::set<Reference>>& targets) {
    for (uint32_t i = 0; i < functions.size(); ++i) {
      by_key_[functions[i]->key].insert(i);
      if (!functions[i]->usr.empty()) by_key_[functions[i]->usr].insert(i);
    }
    for (const auto& [key, references] : targets) {
      for (const Reference& target : references) Add(target, targets_[key]);
    }
  }

  void AddAlias(const std::string& key, const std::string& other) {
    const Indices reached = targets_[other];
    targets_[key].insert(reached.begin(), reached.end());
  }

  void Resolve(const UnitFunction& from, ProfileFunction& into) const {
    Indices direct;
    Indices indirect;
    std::set<std::string> external;
    const auto add_all = [&](const std::set<Reference>& callees, Indices& to) {
      for (const Reference& callee : callees) {
        if (!Add(callee, to) && !callee.name.empty()) {
          external.insert(callee.name);
        }
      }
    };
    add_all(from.calls.direct, direct);
    if (!from.has_instance) add_all(from.candidates, direct);
    add_all(from.calls.indirect, indirect);
    for (const std::string& key : from.calls.dispatched) {
      const auto it = targets_.find(key);
      if (it != targets_.end()) {
        indirect.insert(it->second.begin(), it->second.end());
      }
    }
    into.direct_calls.assign(direct.begin(), direct.end());
    std::set_difference(indirect.begin(), indirect.end(), direct.begin(),
                        direct.end(), std::back_inserter(into.indirect_calls));
    into.external_calls.assign(external.begin(), external.end());
  }

 private:
  // A database of several programs may define one function more than once.
  bool Add(const Reference& reference, Indices& indices) const {
    auto it = by_key_.find(reference.key);
    if (it == by_key_.end()) it = by_key_.find(reference.fallback);
    if (it == by_key_.end()) return false;
    indices.insert(it->second.begin(), it->second.end());
    return true;
  }

  absl::flat_hash_map<std::string, Indices> by_key_;
  absl::flat_hash_map<std::string, Indices> targets_;
};

// A template's instances are matched by its name, so their symbols are needed
// only where that is ambiguous.
void SetLinkageNames(const UnitFunction& from, bool ambiguous,
                     ProfileFunction& into) {
  if (from.linkage_names.empty()) return;
  into.linkage_name = *from.linkage_names.begin();
  if (!from.is_template || ambiguous) {
    into.other_linkage_names.assign(std::next(from.linkage_names.begin()),
                                    from.linkage_names.end());
  }
}

}  // namespace

void Linker::Add(const std::string& file, UnitSummary summary) {
  for (UnitFunction& function : summary.functions) {
    auto [it, added] = definitions_.try_emplace(function.key);
    Definition& definition = it->second;
    definition.units.insert(BaseName(file));
    if (added) {
      definition.function = std::move(function);
    } else {
      MergeFunction(std::move(function), definition.function);
    }
  }
  for (const auto& [key, target] : summary.targets) {
    targets_[key].insert(target);
  }
  aliases_.merge(summary.aliases);
}

Profile Linker::Link() const {
  Functions functions;
  for (const auto& [key, definition] : definitions_) {
    functions.push_back(&definition.function);
  }
  std::sort(functions.begin(), functions.end(), [](auto* a, auto* b) {
    return std::tie(a->file, a->offset, a->key) <
           std::tie(b->file, b->offset, b->key);
  });
  const std::string root = CommonDirectory(functions);
  const std::vector<bool> overloaded = FindOverloaded(functions);
  CallResolver resolver(functions, targets_);
  for (const auto& [key, other] : aliases_) resolver.AddAlias(key, other);

  Profile profile;
  for (size_t i = 0; i < functions.size(); ++i) {
    const UnitFunction& from = *functions[i];
    ProfileFunction& into = profile.functions.emplace_back();
    into.name = overloaded[i] ? from.name + from.parameters : from.name;
    const bool is_specialization = absl::StrContains(from.name, ">::");
    SetLinkageNames(from, overloaded[i] || is_specialization, into);
    into.file = from.file.substr(root.size());
    into.line = from.line;
    into.is_local = from.is_local;
    into.is_inline = from.is_inline;
    if (from.is_local) {
      for (const std::string& unit : definitions_.at(from.key).units) {
        if (unit != BaseName(from.file)) into.units.push_back(unit);
      }
    }
    into.cyclomatic = from.cyclomatic;
    into.halstead_bugs = from.halstead_bugs;
    resolver.Resolve(from, into);
  }
  return profile;
}

}  // namespace cerebro::source
