#include "engine/gtest/data/orphans.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/gtest/data/saved_inputs.h"
#include "engine/gtest/data/settings.h"
#include "engine/gtest/data/signature.h"

namespace cerebro::gtest {
namespace {

using internal::FuzzTest;

constexpr size_t kMaxSourceBytes = size_t{16} << 20;

std::string Enabled(const std::string& name) {
  return absl::StrReplaceAll(name, {{"DISABLED_", ""}});
}

// Empty if the folder has no finding.
std::string AnyFindingIn(const std::string& folder) {
  std::string found;
  for (const std::string& name : NamesIn(folder)) {
    if (!absl::StartsWith(name, "findings-v")) continue;
    for (const std::string& file : NamesIn(JoinPath(folder, name))) {
      if (absl::StartsWith(file, ".")) continue;
      found = JoinPath(JoinPath(folder, name), file);
      if (KindOfPath(SignaturePath(found)) == PathKind::kFile) return found;
    }
  }
  return found;
}

// Whether the source has "Suite, Name", perhaps behind an #if.
bool Mentions(std::string source, const std::string& folder_name) {
  std::erase_if(source, absl::ascii_isspace);
  const std::pair<std::string, std::string> name =
      absl::StrSplit(folder_name, '.');
  const std::string start = absl::StrCat(
      "(", name.first.substr(0, name.first.find('-')), ",", name.second);
  return absl::StrContains(source, start + ",") ||
         absl::StrContains(source, start + ")");
}

}  // namespace

std::vector<Orphan> OrphansOf(const FuzzTest& test,
                              absl::Span<const FuzzTest* const> all) {
  const auto first = [&all](auto is_meant) {
    const auto found = std::find_if(all.begin(), all.end(), [&](auto* it) {
      return !absl::StrContains(FullName(*it), "DISABLED_") && is_meant(*it);
    });
    return found != all.end() ? *found : nullptr;
  };
  const auto first_of_source = [&first](const std::string& name) {
    return first([&](const FuzzTest& it) { return NameOf(it.file) == name; });
  };
  if (first_of_source(NameOf(test.file)) != &test) return {};

  absl::flat_hash_set<std::string> owned;
  for (const FuzzTest* it : all) owned.insert(Enabled(FolderName(*it)));
  const std::string data = DataDirectory(test);
  std::vector<Orphan> orphans;
  for (const std::string& name : NamesIn(data)) {
    if (owned.contains(Enabled(name))) continue;
    const std::string path = JoinPath(data, name);
    const std::string finding = AnyFindingIn(path);
    if (finding.empty()) continue;
    const absl::StatusOr<Signature> signature = ReadSignatureOf(finding);
    const FuzzTest* kin = first([&](const FuzzTest& it) {
      return absl::StartsWith(name, absl::StrCat(it.suite, "."));
    });
    const FuzzTest* heir = nullptr;
    if (signature.ok()) heir = first_of_source(signature->source);
    if (heir == &test) {
      const auto source = ReadFile(SourceOf(test), kMaxSourceBytes);
      if (!source.ok() || !Mentions(*source, name))
        orphans.push_back({path, source.ok()});
    } else if (heir == nullptr &&
               (signature.ok()
                    ? signature->program == NameOf(ExecutablePath()) &&
                          first([&](const FuzzTest& it) {
                            return DataDirectory(it) == data;
                          }) == &test
                    : kin != nullptr &&
                          NameOf(kin->file) == NameOf(test.file))) {
      orphans.push_back({path, false});
    }
  }
  return orphans;
}

}  // namespace cerebro::gtest
