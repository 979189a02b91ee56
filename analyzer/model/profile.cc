#include "analyzer/model/profile.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "analyzer/model/profile_text.h"
#include "analyzer/model/program_model.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

void AppendList(absl::string_view key, std::vector<std::string> values,
                std::string& out) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  absl::StrAppend(&out, ", \"", key, "\": [");
  for (size_t i = 0; i < values.size(); ++i) {
    absl::StrAppend(&out, i > 0 ? ", " : "", JsonString(values[i]));
  }
  out.push_back(']');
}

void AppendCalls(const ProfileFunction& function, const CallNames& names,
                 std::string& out) {
  std::vector<std::string> indirect;
  indirect.reserve(function.indirect_calls.size());
  for (const uint32_t callee : function.indirect_calls) {
    indirect.push_back(names.Spell(function, callee));
  }
  std::vector<std::string> all = indirect;
  for (const uint32_t callee : function.direct_calls) {
    all.push_back(names.Spell(function, callee));
  }
  for (const std::string& name : function.external_calls) {
    // A namesake in the profile would be taken for the callee.
    if (!names.Resolve(function, name)) all.push_back(name);
  }
  AppendList("calls", std::move(all), out);
  if (!indirect.empty()) AppendList("indirect_calls", std::move(indirect), out);
}

void AppendFunction(const ProfileFunction& function, double complexity,
                    const CallNames& names, std::string& out) {
  absl::StrAppendFormat(
      &out,
      R"({"name": %s, "linkage_name": %s, "file": %s, "line": %d, )"
      R"("cyclomatic": %.10g, "halstead_bugs": %.8g, "complexity": %.6g)",
      JsonString(function.name), JsonString(function.linkage_name),
      JsonString(function.file), function.line, function.cyclomatic,
      function.halstead_bugs, complexity);
  if (function.is_local) out += R"(, "local": true)";
  if (function.is_inline) out += R"(, "inline": true)";
  if (!function.units.empty()) AppendList("units", function.units, out);
  if (!function.other_linkage_names.empty()) {
    AppendList("other_linkage_names", function.other_linkage_names, out);
  }
  AppendCalls(function, names, out);
  out.push_back('}');
}

}  // namespace

std::vector<double> ProfileComplexities(const Profile& profile) {
  std::vector<Metrics> metrics;
  metrics.reserve(profile.functions.size());
  for (const ProfileFunction& function : profile.functions) {
    metrics.push_back({function.cyclomatic, function.halstead_bugs});
  }
  return ComplexityScores(metrics, ComplexityScale::kLinear);
}

std::string FormatProfile(const Profile& profile) {
  const CallNames names(profile);
  const std::vector<double> complexities = ProfileComplexities(profile);
  std::string out = absl::StrFormat(
      "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"functions\": [",
      kProfileFormat, kProfileVersion);
  for (size_t i = 0; i < profile.functions.size(); ++i) {
    out += i > 0 ? ",\n    " : "\n    ";
    AppendFunction(profile.functions[i], complexities[i], names, out);
  }
  out += "\n  ]\n}\n";
  return out;
}

}  // namespace cerebro
