#include "engine/report/variant.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/exec/trailer.h"
#include "engine/process/process_info.h"

namespace cerebro {
namespace {

std::vector<FileEntry> FilesIn(const std::string& folder) {
  return ListFiles(folder).value_or(FileListing()).files;
}

}  // namespace

std::string Variant::SequenceName() const {
  std::string hashes = Sha1(input);
  for (const std::string& other : earlier) hashes += Sha1(other);
  return "sequence-" + Sha1(hashes);
}

absl::Status WriteSequence(const Variant& variant, const std::string& folder) {
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(folder));
  for (size_t i = 0; i <= variant.earlier.size(); ++i) {
    CEREBRO_RETURN_IF_ERROR(WriteFileAtomically(
        JoinPath(folder, absl::StrFormat("%05d", i + 1)),
        i < variant.earlier.size() ? variant.earlier[i] : variant.input));
  }
  return absl::OkStatus();
}

void RemoveSequence(const std::string& folder) {
  for (int i = 1;
       unlink(JoinPath(folder, absl::StrFormat("%05d", i)).c_str()) == 0;)
    ++i;
  rmdir(folder.c_str());
}

void ExplainReplay(Variant& variant, const ArtifactWriter& artifacts) {
  if (HasTrailer(variant.input, Trailer::kFastHeap)) {
    Log("NOTE: this input fails only on the engine's fast heap, so the report "
        "lacks the stacks of its blocks. The last line of its file has Cerebro "
        "run it there. Look for a read of unwritten memory, or far outside of "
        "a block. -fast_heap=0 turns that heap off.\n");
  } else if (variant.replay == Variant::kBuiltUp) {
    Log("NOTE: the memory has built up over many runs, so no one input is to "
        "blame, and none is saved. Look for what the target keeps between "
        "runs.\n");
  } else if (variant.replay == Variant::kNotAgain) {
    Log("NOTE: this input does not fail in this way alone, nor did it again "
        "after the latest inputs. The failure depends on chance, time or older "
        "state.\n");
  } else if (variant.replay == Variant::kAfterOthers) {
    const std::string folder = artifacts.PathOf(variant.SequenceName());
    Log("NOTE: this input does not fail in this way alone, but after %d "
        "earlier one(s): the target keeps state between runs.\n",
        variant.earlier.size());
    if (const absl::Status status = WriteSequence(variant, folder);
        !status.ok()) {
      Log("WARNING: %s\n", status.message());
      return;
    }
    variant.sequence_path = folder;
    const std::vector<std::string> arguments = OwnCommandLine();
    Log("      To reproduce it:\n      $ %s\n",
        ReplayCommand(arguments.empty() ? "FUZZER" : arguments[0], arguments,
                      ShellWord(artifacts.Relative(folder)) + "/*"));
  }
}

std::vector<Variant> ReadSavedFindings(const ArtifactWriter& artifacts) {
  const std::string prefix = artifacts.PathOf("");
  std::vector<std::string> names;
  if (DIR* folder = opendir(DirectoryOf(prefix).c_str())) {
    while (const dirent* entry = readdir(folder)) {
      absl::string_view name = entry->d_name;
      if (absl::ConsumePrefix(&name, NameOf(prefix))) names.emplace_back(name);
    }
    closedir(folder);
  }
  std::sort(names.begin(), names.end());
  std::vector<Variant> variants;
  for (const std::string& name : names) {
    const std::string kind = name.substr(0, name.find('-'));
    const bool is_sequence = kind == "sequence";
    if (!is_sequence && !IsArtifactKind(kind)) continue;
    Variant variant = {.bug = {{}, kind, {}}, .input = {}, .owns_files = false};
    (is_sequence ? variant.sequence_path : variant.path) = prefix + name;
    for (const FileEntry& file :
         is_sequence ? FilesIn(prefix + name)
                     : std::vector<FileEntry>{{prefix + name, 0}}) {
      if (auto input = ReadFile(file.path, kMaxInputSize); input.ok())
        variant.earlier.push_back(*std::move(input));
    }
    if (variant.earlier.empty()) continue;
    variant.input = std::move(variant.earlier.back());
    variant.earlier.pop_back();
    variants.push_back(std::move(variant));
  }
  return variants;
}

}  // namespace cerebro
