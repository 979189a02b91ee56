#include "engine/gtest/modes/starting_inputs.h"

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/modes/saved_files.h"
#include "engine/gtest/search/sampler.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/generator.h"
#include "engine/process/channel.h"

namespace cerebro::gtest {
namespace {

constexpr int kGeneratedSeeds = 8;

// The index of the parameter that seed files are for; past the end if none.
size_t FirstString(const Type& arguments) {
  return std::find_if(arguments.parts.begin(), arguments.parts.end(),
                      [](const Type* part) { return part->is_text(); }) -
         arguments.parts.begin();
}

bool AreSeedsInputs(const Type& arguments) {
  return arguments.parts.size() == 1 ||
         FirstString(arguments) == arguments.parts.size();
}

}  // namespace

std::vector<std::string> EngineDefaults(const Subject& subject) {
  // A slowly rising length limit would hold back the later parameters.
  std::vector<std::string> arguments = {
      program_invocation_name, "-len_control=0", "-report_slow_units=0"};
  if (*subject.test().dictionary != '\0') {
    arguments.push_back(absl::StrCat("-dict=", subject.test().dictionary));
  }
  const TestSettings& settings = subject.settings();
  if (settings.has_own_timeout)
    arguments.push_back(absl::StrCat("-timeout=", settings.timeout));
  arguments.insert(arguments.end(), settings.flags.begin(),
                   settings.flags.end());
  return arguments;
}

absl::StatusOr<Input> ReadSeed(const Subject& subject,
                               const std::string& path) {
  CEREBRO_ASSIGN_OR_RETURN(content, ReadFile(path, kMaxInputSize));
  const Type& type = subject.arguments();
  const size_t index = FirstString(type);
  if (index == type.parts.size()) return Input{std::move(content)};
  Value value = Least(type);
  value.parts[index].bytes = std::move(content);
  return Input{Encode(type, value)};
}

absl::StatusOr<std::vector<std::string>> ListSeeds(const Subject& subject) {
  std::vector<std::string> paths;
  for (const std::string& folder : subject.settings().seed_folders) {
    CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(folder));
    if (!listing.warnings.empty())
      return absl::FailedPreconditionError(listing.warnings[0]);
    for (FileEntry& file : listing.files) paths.push_back(std::move(file.path));
  }
  return paths;
}

std::vector<std::string> ReadableFolders(const Subject& subject,
                                         const SavedInputs& saved,
                                         bool takes_findings) {
  std::vector<std::string> folders;
  for (const SavedInputs::Entry& folder : saved.Folders()) {
    if ((takes_findings || !folder.is_finding) &&
        subject.versions().IsCurrent(VersionAt(folder.path)))
      folders.push_back(folder.path);
  }
  const std::vector<std::string>& seeds = subject.settings().seed_folders;
  if (AreSeedsInputs(subject.arguments()))
    folders.insert(folders.end(), seeds.begin(), seeds.end());
  return folders;
}

absl::Status ForEachStartingInput(
    const Subject& subject, const SavedInputs& saved, bool takes_findings,
    absl::FunctionRef<absl::Status(const std::string& input)> take) {
  const Type& type = subject.arguments();
  const auto give = [&take](const std::string& bytes) {
    // The engine always runs the empty one.
    return bytes.empty() ? absl::OkStatus() : take(bytes);
  };
  CEREBRO_ASSIGN_OR_RETURN(examples, subject.Examples());
  for (const Input& example : examples)
    CEREBRO_RETURN_IF_ERROR(give(example.bytes));
  for (const std::string& input : SeededInputs(type))
    CEREBRO_RETURN_IF_ERROR(give(input));
  CEREBRO_RETURN_IF_ERROR(give(Encode(type, Least(type))));
  Random random(0);
  for (int i = 0; i < kGeneratedSeeds; ++i)
    CEREBRO_RETURN_IF_ERROR(give(Encode(type, Generate(type, random))));

  CEREBRO_ASSIGN_OR_RETURN(files, saved.Files());
  for (const SavedInputs::Entry& file : files) {
    if (file.is_finding ? !takes_findings
                        : subject.versions().IsCurrent(VersionAt(file.path)))
      continue;
    CEREBRO_ASSIGN_OR_RETURN(input, OpenFile(subject, file.path));
    if (input.bytes != ReadFile(file.path, kMaxInputSize).value_or(""))
      CEREBRO_RETURN_IF_ERROR(give(Encode(type, subject.Decode(input))));
  }
  if (AreSeedsInputs(type)) return absl::OkStatus();
  CEREBRO_ASSIGN_OR_RETURN(paths, ListSeeds(subject));
  for (const std::string& path : paths) {
    CEREBRO_ASSIGN_OR_RETURN(seed, ReadSeed(subject, path));
    CEREBRO_RETURN_IF_ERROR(give(seed.bytes));
  }
  return absl::OkStatus();
}

absl::Status AddFiles(const std::string& folder, std::vector<Input>* inputs) {
  if (inputs == nullptr) return absl::OkStatus();
  CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(folder));
  for (const FileEntry& file : listing.files) {
    // Another fuzzer may have replaced it.
    if (auto bytes = ReadFile(file.path, kMaxInputSize); bytes.ok())
      inputs->push_back({*std::move(bytes)});
  }
  return absl::OkStatus();
}

}  // namespace cerebro::gtest
