#include "engine/corpus/input_files.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/exec/trailer.h"
#include "engine/process/launcher.h"

namespace cerebro {
namespace {

constexpr size_t kMaxSeedListBytes = size_t{256} << 20;

absl::string_view Unquoted(absl::string_view text) {
  return absl::StripSuffix(absl::StripPrefix(text, "\""), "\"");
}

// Splits `item` at each of `separators` in turn, until it is a path.
void AddPaths(absl::string_view item, absl::string_view separators,
              std::vector<std::string>& paths) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(item);
  for (absl::string_view path : {item, trimmed, Unquoted(trimmed)}) {
    if (KindOfPath(std::string{path}) != PathKind::kMissing) {
      paths.emplace_back(path);
      return;
    }
  }
  while (!separators.empty() && !absl::StrContains(item, separators[0])) {
    separators.remove_prefix(1);
  }
  if (!separators.empty()) {
    for (absl::string_view part : absl::StrSplit(item, separators[0])) {
      AddPaths(part, separators.substr(1), paths);
    }
  } else if (!Unquoted(trimmed).empty()) {
    Log("WARNING: -seed_inputs: skipping '%s', which does not exist\n",
        Printable(trimmed));
  }
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ExtraSeedPaths(
    absl::string_view flag) {
  std::string list(flag);
  const bool is_file = absl::ConsumePrefix(&flag, "@");
  if (is_file) {
    const absl::StatusOr<std::string> text =
        ReadFile(std::string{flag}, kMaxSeedListBytes);
    if (!text.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("-seed_inputs: ", text.status().message()));
    }
    list = NormalizeText(*text);
  }
  std::vector<std::string> paths;
  // A zero byte, as from find -print0, would end a path early.
  for (absl::string_view line :
       absl::StrSplit(list, absl::ByAnyChar(absl::string_view("\n\0", 2)))) {
    AddPaths(line, ",;\t", paths);
  }
  if (paths.empty() && (is_file || !flag.empty())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-seed_inputs: '", Printable(flag),
        "' names no seed; list at least one file, or drop the flag"));
  }
  return paths;
}

size_t KeepAflQueues(std::vector<FileEntry>& files) {
  std::vector<std::string> instances;
  for (const FileEntry& file : files) {
    if (!file.path.ends_with("/fuzzer_stats") &&
        !file.path.ends_with("/fuzzer_setup"))
      continue;
    const std::string folder = JoinPath(DirectoryOf(file.path), "");
    if (KindOfPath(folder + "queue") == PathKind::kDirectory)
      instances.push_back(folder);
  }
  size_t crashes = 0;
  std::erase_if(files, [&](const FileEntry& file) {
    return std::ranges::any_of(instances, [&](const std::string& it) {
      absl::string_view rest = file.path;
      if (!absl::ConsumePrefix(&rest, it) || absl::StartsWith(rest, "queue/") ||
          IsSha1(rest))
        return false;
      crashes += absl::StartsWith(rest, "crashes/id");
      return true;
    });
  });
  return crashes;
}

absl::StatusOr<FileListing> ListInputs(const std::vector<std::string>& paths) {
  FileListing all;
  for (const std::string& path : paths) {
    if (KindOfPath(path) != PathKind::kDirectory) {
      all.files.push_back({path, FileSize(path)});
      continue;
    }
    CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(path));
    for (std::string& warning : listing.warnings) {
      Log("WARNING: %s\n", warning);
      all.warnings.push_back(std::move(warning));
    }
    std::move(listing.files.begin(), listing.files.end(),
              std::back_inserter(all.files));
  }
  return all;
}

absl::StatusOr<FileListing> ListSeedFiles(
    const std::vector<std::string>& paths) {
  absl::StatusOr<FileListing> all = ListInputs(paths);
  if (const size_t crashes = all.ok() ? KeepAflQueues(all->files) : 0)
    Log("INFO: AFL++'s %d crash(es) are no seeds; -regress=1 runs them\n",
        crashes);
  return all;
}

void SortSmallestFirst(std::vector<FileEntry>& files) {
  std::stable_sort(
      files.begin(), files.end(),
      [](const FileEntry& a, const FileEntry& b) { return a.size < b.size; });
}

namespace {

absl::StatusOr<std::string> ReadUpTo(const std::string& path, size_t max_len) {
  const size_t capacity = ChannelMemory::InputCapacity();
  if (max_len > 0 && max_len <= capacity) {
    absl::StatusOr<std::string> start =
        ReadFileStart(path, std::min(capacity, max_len + Trailer::kMaxSize));
    if (start.ok() && BodyOf(*start).size() > max_len) start->resize(max_len);
    return start;
  }
  absl::StatusOr<std::string> input = ReadFile(path, capacity);
  if (!absl::IsOutOfRange(input.status())) return input;
  return absl::OutOfRangeError(absl::StrCat(
      input.status().message(),
      capacity < kMaxInputSize ? "; raise ulimit -v" : "; remove it",
      ", or cut it with -max_len"));
}

}  // namespace

// To run it without would pass what may be a finding.
absl::StatusOr<std::string> ReadInput(const std::string& path, size_t max_len) {
  absl::StatusOr<std::string> input = ReadUpTo(path, max_len);
  if (!input.ok() || TrailerOf(*input).empty() ||
      Trailer::Parse(TrailerOf(*input)))
    return input;
  return absl::InvalidArgumentError(absl::StrCat(
      "the #cerebro-trailer line at the end of '", Printable(path),
      "' is damaged, or from a later Cerebro; restore the file, or remove that "
      "line to run the rest as it is"));
}

void WarnOfCutFiles(const std::vector<FileEntry>& files, size_t max_len) {
  const auto is_cut = [max_len](const FileEntry& file) {
    return max_len > 0 && file.size > max_len &&
           ReadUpTo(file.path, max_len).value_or("").size() < file.size;
  };
  const auto first = std::find_if(files.begin(), files.end(), is_cut);
  if (first == files.end()) return;
  Log("WARNING: cutting %d file(s) to -max_len=%d bytes, such as '%s' of %d; "
      "what lies beyond is not tested\n",
      std::count_if(first, files.end(), is_cut), max_len,
      Printable(first->path), first->size);
}

}  // namespace cerebro
