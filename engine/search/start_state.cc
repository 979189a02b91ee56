#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/input_files.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/process/process_info.h"
#include "engine/search/mutant_source.h"
#include "engine/search/seed_loader.h"

namespace cerebro {
namespace {

// Without -max_len, the largest seed sets the length within these bounds.
constexpr size_t kMinDefaultLength = 4096;
constexpr size_t kMaxDefaultLength = size_t{1} << 20;
constexpr int64_t kDefaultLenControl = 100;

absl::Status RefuseDictionary(const std::string& path) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot use the dictionary '", Printable(path),
                   "'; correct it, or drop -dict"));
}

void WarnOfProblems(const DictionaryFile& file, const std::string& path) {
  if (file.bad_lines > 0) {
    Log("WARNING: skipping %d line(s) of the dictionary '%s'; the rest is "
        "used\n",
        file.bad_lines, Printable(path));
  } else if (file.entries.empty()) {
    Log("WARNING: the dictionary '%s' has no entry\n", Printable(path));
  }
}

// Returns the size of the longest entry.
absl::StatusOr<size_t> LoadDictionary(const std::string& path, bool quiet,
                                      Dictionary& dictionary) {
  if (path.empty()) return 0;
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxDictionaryBytes);
  if (!text.ok()) {
    Log("ParseDictionaryFile: %s\n", text.status().message());
    return RefuseDictionary(path);
  }
  const DictionaryFile file = ParseDictionary(*text);
  for (const std::string& problem : file.problems) {
    if (!quiet) Log("ParseDictionaryFile: %s\n", problem);
  }
  // With no good line, it is some other kind of file.
  if (file.bad_lines > 0 && file.entries.empty()) return RefuseDictionary(path);
  if (!quiet) WarnOfProblems(file, path);
  size_t longest = 0;
  for (const std::string& entry : file.entries) {
    dictionary.Add(Dictionary::kUser, entry);
    longest = std::max(longest, entry.size());
  }
  if (!quiet) Log("Dictionary: %d entries\n", file.entries.size());
  return longest;
}

std::string ChooseDictionary(const Options& options,
                             const OwnFolders& folders) {
  const std::string found = JoinPath(folders.harvest, kHarvestedDictionary);
  return !folders.harvest.empty() && FileSize(found) > 0 ? found : options.dict;
}

absl::Status ListSeeds(const Options& options, bool quiet, SearchState& state) {
  CEREBRO_ASSIGN_OR_RETURN(paths, ExtraSeedPaths(options.seed_inputs));
  paths.insert(paths.begin(), options.paths.begin(), options.paths.end());
  for (size_t i = 0; i < paths.size(); ++i) {
    CEREBRO_ASSIGN_OR_RETURN(listing, ListSeedFiles({AbsolutePath(paths[i])}));
    std::erase_if(listing.files,
                  [](const FileEntry& file) { return file.size == 0; });
    if (!quiet && i < options.paths.size()) {
      Log("INFO: %8d files found in %s\n", listing.files.size(),
          Printable(paths[i]));
    }
    for (FileEntry& file : listing.files) {
      if (file.size > kMaxInputSize && options.max_len == 0) {
        return ReadInput(file.path, 0).status();
      }
      if (i == 0) state.directory.MarkKnown(file);
      state.seed_files.push_back(std::move(file));
    }
  }
  return absl::OkStatus();
}

// Adds those that are not listed yet.
void ListOwnSeeds(const std::string& folder, SearchState& state) {
  absl::flat_hash_set<std::pair<std::string, uint64_t>> known;
  for (const FileEntry& file : state.seed_files)
    known.emplace(NameOf(file.path), file.size);
  for (FileEntry& file : ListFiles(folder).value_or(FileListing()).files) {
    if (file.size == 0 || known.contains({NameOf(file.path), file.size}))
      continue;
    state.directory.MarkKnown(file);
    state.seed_files.push_back(std::move(file));
  }
}

void LogSeeds(const std::vector<FileEntry>& files) {
  uint64_t total = 0;
  for (const FileEntry& file : files) total += file.size;
  if (files.empty()) {
    Log("INFO: A corpus is not provided, starting from an empty corpus\n");
  } else {
    Log("INFO: seed corpus: files: %d min: %db max: %db total: %db rss: %dMb\n",
        files.size(), files[0].size, files.back().size, total,
        OwnPeakRssBytes() >> 20);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<SearchState>> StartState(
    const Options& options, const OwnFolders& folders, bool quiet) {
  auto state = std::make_unique<SearchState>(options, folders.run_seeds);
  CEREBRO_RETURN_IF_ERROR(state->program.LoadProfile(options.profile));
  state->FollowModules();
  if (!quiet) state->program.LogSource();
  CEREBRO_ASSIGN_OR_RETURN(
      longest_entry, LoadDictionary(ChooseDictionary(options, folders), quiet,
                                    state->sources.dictionary));
  CEREBRO_RETURN_IF_ERROR(ListSeeds(options, quiet, *state));
  if (!folders.run_seeds.empty()) ListOwnSeeds(folders.run_seeds, *state);
  if (!folders.harvest.empty())
    ListOwnSeeds(JoinPath(folders.harvest, kHarvestedSeeds), *state);
  std::vector<FileEntry>& files = state->seed_files;
  SortSmallestFirst(files);

  const size_t largest = files.empty() ? 0 : files.back().size;
  const size_t max_length =
      options.max_len > 0
          ? options.max_len
          : std::max(longest_entry,
                     std::clamp(largest, kMinDefaultLength, kMaxDefaultLength));
  state->length_limit = LengthLimit(
      max_length, ValueOr(options.len_control,
                          HasCustomMutator() ? 0 : kDefaultLenControl));
  state->length_limit.RaiseTo(longest_entry);
  if (longest_entry > max_length) {
    Log("WARNING: a dictionary entry has %d bytes and cannot be used with "
        "-max_len=%d\n",
        longest_entry, max_length);
  }
  if (!quiet && options.max_len == 0) {
    Log("INFO: -max_len is not provided; libFuzzer will not generate inputs "
        "larger than %d bytes\n",
        max_length);
  }
  if (!quiet) WarnOfCutFiles(files, options.max_len);
  if (!quiet) LogSeeds(files);
  if (!quiet && files.empty() && options.seeds_from.empty())
    Log("INFO: -seeds_from=DIR looks for seeds in the project's source tree\n");
  return state;
}

}  // namespace cerebro
