#include "engine/corpus/merge_control_file.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

absl::Status LineError(size_t index, absl::string_view problem) {
  return absl::InvalidArgumentError(
      absl::StrCat("line ", index + 1, ": ", problem));
}

// Returns false if a word is no feature.
bool ReadFeatures(const std::vector<absl::string_view>& words, uint64_t stamp,
                  MergeFile& file) {
  uint64_t found_stamp = 0;
  file.features.clear();
  if (words.size() < 3 || !absl::SimpleAtoi(words[2], &found_stamp) ||
      found_stamp != stamp) {
    file.state = MergeFile::State::kNotRun;
    return true;
  }
  file.state = MergeFile::State::kDone;
  for (size_t i = 3; i < words.size(); ++i) {
    if (!absl::SimpleAtoi(words[i], &file.features.emplace_back()))
      return false;
  }
  return true;
}

}  // namespace

uint64_t ControlFileStamp(uint64_t build_hash) {
  return kControlFileVersion << 48 | build_hash >> 16;
}

std::string FormatControlHeader(const std::vector<MergeFile>& files,
                                size_t kept_count) {
  std::string text = absl::StrCat(files.size(), "\n", kept_count, "\n");
  for (const MergeFile& file : files) {
    absl::StrAppend(&text, Printable(file.path), "\n");
  }
  return text;
}

std::string FormatControlEntry(size_t index, const MergeFile& file,
                               uint64_t stamp) {
  std::string text = absl::StrCat("STARTED ", index, " ", file.size, "\n");
  if (file.state != MergeFile::State::kDone) return text;
  absl::StrAppend(&text, "FT ", index, " ", stamp);
  std::string edges = absl::StrCat("\nCOV ", index);
  for (Feature feature : file.features) {
    absl::StrAppend(&text, " ", feature);
    if (IsEdge(CounterOf(feature)))
      absl::StrAppend(&edges, " ", CounterOf(feature));
  }
  return absl::StrCat(text, edges, "\n");
}

absl::StatusOr<std::vector<MergeFile>> ParseControlFile(absl::string_view text,
                                                        uint64_t stamp) {
  const std::string normalized = NormalizeText(text);
  std::vector<absl::string_view> lines = absl::StrSplit(normalized, '\n');
  const absl::string_view cut_line = lines.back();
  lines.pop_back();

  size_t count = 0;
  size_t kept_count = 0;
  if (lines.size() < 2 || !absl::SimpleAtoi(lines[0], &count) ||
      !absl::SimpleAtoi(lines[1], &kept_count) || kept_count > count) {
    return LineError(0, "expected the two file counts");
  }
  if (count > lines.size() - 2) {
    return LineError(lines.size(), "the list of files is cut off");
  }
  std::vector<MergeFile> files(count);
  for (size_t i = 0; i < count; ++i) files[i].path = std::string(lines[2 + i]);

  MergeFile* started = nullptr;
  for (size_t at = 2 + count; at < lines.size(); ++at) {
    const std::vector<absl::string_view> words =
        absl::StrSplit(lines[at], absl::ByAnyChar(" \t"), absl::SkipEmpty());
    if (words.empty()) continue;
    size_t index = 0;
    if (words.size() < 2 || !absl::SimpleAtoi(words[1], &index) ||
        index >= count) {
      return LineError(at, "expected the number of a file");
    }
    MergeFile& file = files[index];
    if (words[0] == "STARTED" && words.size() == 3 &&
        absl::SimpleAtoi(words[2], &file.size)) {
      file.state = MergeFile::State::kFailed;
      file.features.clear();
      started = &file;
    } else if (started != &file ||
               !(words[0] == "COV" ||
                 (words[0] == "FT" && ReadFeatures(words, stamp, file)))) {
      return LineError(at, "expected STARTED, then FT and COV, with numbers");
    }
  }
  if (started != nullptr && absl::StartsWith(cut_line, "F")) {
    *started = {started->path, started->size, MergeFile::State::kNotRun, {}};
  }
  return files;
}

}  // namespace cerebro
