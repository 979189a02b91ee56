#include "engine/gtest/data/settings.h"

#include <cstdlib>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/flags/flags.h"
#include "engine/mutate/dictionary_file.h"

namespace cerebro::gtest {
namespace {

using internal::Setting;

auto& Noted() {
  static auto& noted =
      *new std::map<const internal::FuzzTest*,
                    std::vector<std::pair<Setting, std::string>>>;
  return noted;
}

absl::Status ReadNumber(absl::string_view name, const std::string& text,
                        uint32_t& number) {
  if (absl::SimpleAtoi(text, &number) && number <= INT32_MAX)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, "=", Printable(text),
                   ": expected a whole number from 0 to ", INT32_MAX));
}

absl::Status ReadDictionary(const std::string& path, TestSettings& settings) {
  CEREBRO_ASSIGN_OR_RETURN(text, ReadFile(path, kMaxDictionaryBytes));
  const DictionaryFile dictionary = ParseDictionary(text);
  for (const std::string& problem : dictionary.problems)
    Log("WARNING: in the dictionary '%s', %s\n", Printable(path), problem);
  if (dictionary.entries.empty() && dictionary.bad_lines > 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", Printable(path), "' is no dictionary; see the warnings above"));
  }
  settings.tokens.insert(settings.tokens.end(), dictionary.entries.begin(),
                         dictionary.entries.end());
  return absl::OkStatus();
}

absl::Status AddFlag(const std::string& flag, TestSettings& settings) {
  CEREBRO_ASSIGN_OR_RETURN(parsed, ParseFlags({"", flag}));
  if (!absl::StartsWith(flag, "-") || absl::StartsWith(flag, "--") ||
      !parsed.notes.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", Printable(flag),
                     "' is no flag of the engine; -help=1 lists them"));
  }
  settings.flags.push_back(flag);
  return absl::OkStatus();
}

absl::Status AddLeastShare(const std::string& text, TestSettings& settings) {
  const size_t space = text.find(' ');
  double& percent = settings.least_shares[text.substr(space + 1)];
  if (absl::SimpleAtod(text.substr(0, space), &percent) && percent >= 0 &&
      percent <= 100)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "LeastShare takes a percentage from 0 to 100");
}

absl::Status Apply(const internal::FuzzTest& test, Setting setting,
                   const std::string& text, TestSettings& settings) {
  const auto path = [&] {
    return absl::StartsWith(text, "/")
               ? text
               : JoinPath(DirectoryOf(SourceOf(test)), text);
  };
  switch (setting) {
    case Setting::kRuns:
      return ReadNumber("Runs", text, settings.runs);
    case Setting::kSeconds:
      return ReadNumber("Seconds", text, settings.seconds);
    case Setting::kTimeout:
      settings.has_own_timeout = true;
      return ReadNumber("Timeout", text, settings.timeout);
    case Setting::kDictionary:
      return ReadDictionary(path(), settings);
    case Setting::kToken:
      settings.tokens.push_back(text);
      break;
    case Setting::kSeeds:
      settings.seed_folders.push_back(path());
      if (KindOfPath(path()) == PathKind::kDirectory) break;
      return absl::NotFoundError(
          absl::StrCat("'", Printable(path()), "' is no folder of seeds"));
    case Setting::kFlag:
      return AddFlag(text, settings);
    case Setting::kLeastShare:
      return AddLeastShare(text, settings);
  }
  return absl::OkStatus();
}

}  // namespace

std::string FullName(const internal::FuzzTest& test) {
  return absl::StrCat(test.suite, ".", test.name);
}

std::string SourceOf(const internal::FuzzTest& test) {
  std::string here = AbsolutePath(test.file);
  if (test.file[0] == '/' || KindOfPath(here) == PathKind::kFile) return here;
  for (std::string folder = ExecutablePath(); folder.size() > 1;) {
    folder = DirectoryOf(folder);
    std::string path = NormalPath(JoinPath(folder, test.file));
    if (KindOfPath(path) == PathKind::kFile) return path;
  }
  return here;
}

void TestSettings::Note(const internal::FuzzTest& test, Setting setting,
                        std::string text) {
  Noted()[&test].emplace_back(setting, std::move(text));
}

absl::StatusOr<TestSettings> TestSettings::Of(const internal::FuzzTest& test) {
  TestSettings settings;
  for (const auto& [setting, text] : Noted()[&test]) {
    if (const absl::Status status = Apply(test, setting, text, settings);
        !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          status.message(), "; correct the CEREBRO_FUZZ_SETTINGS of ",
          FullName(test)));
    }
  }
  for (const auto& [name, value] :
       {std::pair("CEREBRO_FUZZ_RUNS", &settings.runs),
        std::pair("CEREBRO_FUZZ_SEED", &settings.seed),
        std::pair("CEREBRO_FUZZ_SAMPLES", &settings.samples),
        std::pair("CEREBRO_FUZZ_SECONDS", &settings.seconds),
        std::pair("CEREBRO_FUZZ_TIMEOUT", &settings.timeout)}) {
    const char* text = getenv(name);
    if (text != nullptr && *text != '\0')
      CEREBRO_RETURN_IF_ERROR(ReadNumber(name, text, *value));
  }
  return settings;
}

}  // namespace cerebro::gtest
