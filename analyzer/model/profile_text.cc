#include "analyzer/model/profile_text.h"

#include "absl/strings/str_cat.h"

namespace cerebro {
namespace {

std::string FullName(const ProfileFunction& function) {
  return absl::StrCat(function.name, "@", function.file, ":", function.line);
}

}  // namespace

CallNames::CallNames(const Profile& profile) : profile_(profile) {
  for (uint32_t i = 0; i < profile.functions.size(); ++i) {
    const ProfileFunction& function = profile.functions[i];
    uint32_t& preferred = by_name_.try_emplace(function.name, i).first->second;
    if (profile.functions[preferred].is_local && !function.is_local) {
      preferred = i;
    }
    by_name_and_file_.try_emplace({function.name, function.file}, i);
    by_full_name_.try_emplace(FullName(function), i);
  }
}

std::optional<uint32_t> CallNames::Resolve(const ProfileFunction& caller,
                                           absl::string_view call) const {
  if (const auto it = by_name_and_file_.find({call, caller.file});
      it != by_name_and_file_.end()) {
    return it->second;
  }
  if (const auto it = by_name_.find(call); it != by_name_.end()) {
    return it->second;
  }
  if (const auto it = by_full_name_.find(call); it != by_full_name_.end()) {
    return it->second;
  }
  return std::nullopt;
}

std::string CallNames::Spell(const ProfileFunction& caller,
                             uint32_t callee) const {
  const ProfileFunction& function = profile_.functions[callee];
  return Resolve(caller, function.name) == callee ? function.name
                                                  : FullName(function);
}

}  // namespace cerebro
