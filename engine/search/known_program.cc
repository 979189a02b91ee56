#include "engine/search/known_program.h"

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr size_t kMaxProfileFileBytes = size_t{1} << 30;

}  // namespace

absl::Status KnownProgram::LoadProfile(const std::string& path) {
  profile_path_ = path.empty() ? ExecutablePath() + ".cerebro.json" : path;
  if (path.empty() && KindOfPath(profile_path_) == PathKind::kMissing) {
    return absl::OkStatus();
  }
  const absl::StatusOr<std::string> text =
      ReadFile(profile_path_, kMaxProfileFileBytes);
  if (!text.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-profile: ", text.status().message(), "; cerebro-analyze writes one"));
  }
  absl::StatusOr<Profile> profile = ParseProfile(*text);
  if (!profile.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("profile '", Printable(profile_path_),
                     "': ", profile.status().message()));
  }
  profile_ = *std::move(profile);
  return absl::OkStatus();
}

bool KnownProgram::AddNewModules() {
  if (!binary_.AddNewModules()) return false;
  model_ = binary_.program();
  if (profile_) match_ = ApplyProfile(*profile_, model_);
  for (const auto& [caller, callee] : indirect_calls_) Link(caller, callee);
  return true;
}

bool KnownProgram::AddIndirectCalls(const hooks::CompareLog& log) {
  const size_t before = indirect_calls_.size();
  for (const hooks::IndirectCall& seen : log.indirect_calls) {
    AddCall(binary_.FunctionAt(seen.caller_pc),
            binary_.FunctionAt(seen.callee));
  }
  return indirect_calls_.size() > before;
}

bool KnownProgram::AddCall(FunctionId caller, FunctionId callee) {
  if (caller == kNoFunction || callee == kNoFunction ||
      !known_calls_.emplace(caller, callee).second) {
    return false;
  }
  indirect_calls_.emplace_back(caller, callee);
  Link(caller, callee);
  return true;
}

// Either may be in a library that only another process has loaded so far.
void KnownProgram::Link(FunctionId caller, FunctionId callee) {
  if (std::max(caller, callee) < model_.functions.size())
    model_.functions[caller].callees.push_back(callee);
}

void KnownProgram::LogSource() const {
  const char* source = profile_ ? "a profile"
                       : binary_.has_control_flow_table()
                           ? "the control-flow table"
                           : "the machine code";
  Log("INFO: Program model: %d functions, from %s\n", model_.functions.size(),
      source);
  if (!profile_) return;
  Log("INFO: Profile '%s' matches %d of %d instrumented functions (%d%%)\n",
      Printable(profile_path_), match_.matched, match_.instrumented,
      match_.instrumented > 0 ? 100 * match_.matched / match_.instrumented : 0);
  if (!model_.functions.empty() && model_.functions[0].linkage_name.empty()) {
    Log("WARNING: the fuzzer is stripped, and a profile is matched by "
        "symbol\n");
  } else if (match_.looks_stale) {
    Log("WARNING: the profile looks stale%s; run cerebro-analyze again\n",
        match_.unexpected.empty()
            ? ""
            : absl::StrCat(": it lacks ", Printable(match_.unexpected[0])));
  }
}

}  // namespace cerebro
