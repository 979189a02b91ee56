#include "engine/gtest/data/signature.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/gtest/values/names.h"

namespace cerebro::gtest {
namespace {

constexpr absl::string_view kFormat = "cerebro-signature ";
constexpr absl::string_view kVersion = "1";
constexpr size_t kMaxBytes = size_t{64} << 20;

constexpr std::pair<absl::string_view, std::string Signature::*> kFields[] = {
    {"program:", &Signature::program},
    {"source:", &Signature::source},
    {"parameters:", &Signature::parameters},
    {"values:", &Signature::values}};

std::vector<absl::string_view> NamesOf(absl::string_view parameters) {
  std::vector<absl::string_view> names = SplitList(parameters);
  for (absl::string_view& name : names) name = ParameterName(name);
  return names;
}

}  // namespace

std::string Signature::Format() const {
  std::string text = absl::StrCat(kFormat, kVersion, "\n");
  for (const auto& [key, field] : kFields)
    absl::StrAppend(&text, key, " ", this->*field, "\n");
  return absl::StrCat(text, "\n", listing);
}

absl::StatusOr<Signature> Signature::Parse(absl::string_view content) {
  const std::string text = NormalizeText(content);
  const std::vector<absl::string_view> lines =
      absl::StrSplit(text, '\n', absl::SkipWhitespace());
  absl::string_view version =
      lines.empty() ? "" : absl::StripAsciiWhitespace(lines[0]);
  if (absl::ConsumePrefix(&version, kFormat) && version != kVersion)
    return absl::UnimplementedError("is of a later version; upgrade Cerebro");
  Signature signature;
  size_t next = 1;
  for (const auto& [key, field] : kFields) {
    absl::string_view line =
        next < lines.size() ? absl::StripAsciiWhitespace(lines[next++]) : "";
    if (version != kVersion || !absl::ConsumePrefix(&line, key))
      return absl::DataLossError("is damaged; restore it, or remove it");
    signature.*field = std::string{absl::StripAsciiWhitespace(line)};
  }
  for (; next < lines.size(); ++next)
    absl::StrAppend(&signature.listing, lines[next], "\n");
  return signature;
}

// Parameters of one type may have changed places.
bool Signature::StillHolds(const Signature& now) const {
  const std::vector<absl::string_view> old_names = NamesOf(parameters);
  const std::vector<absl::string_view> names = NamesOf(now.parameters);
  for (size_t i = 0; i < std::min(old_names.size(), names.size()); ++i) {
    if (!old_names[i].empty() && old_names[i] != names[i] &&
        std::count(names.begin(), names.end(), old_names[i]) > 0)
      return false;
  }
  return values == now.values;
}

std::string SignaturePath(const std::string& path) {
  return JoinPath(DirectoryOf(DirectoryOf(path)),
                  absl::StrCat("signatures/", NameOf(path), ".txt"));
}

absl::StatusOr<Signature> ReadSignatureOf(const std::string& path) {
  const std::string own = SignaturePath(path);
  if (KindOfPath(own) == PathKind::kMissing) return absl::NotFoundError("");
  CEREBRO_ASSIGN_OR_RETURN(content, ReadFile(own, kMaxBytes));
  absl::StatusOr<Signature> signature = Signature::Parse(content);
  if (signature.ok()) return signature;
  return absl::DataLossError(
      absl::StrCat("'", Printable(own), "' ", signature.status().message()));
}

}  // namespace cerebro::gtest
