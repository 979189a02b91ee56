#include "engine/aim/aim.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "analyzer/lines/libdw.h"
#include "engine/aim/changed_lines.h"
#include "engine/aim/focus.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

constexpr char kDiffVariable[] = "CEREBRO_DIFF_COPY";
constexpr int kPreferredDescriptor = 810;  // Out of the target's way.
constexpr uint32_t kMaxGapInPlace = 8;

absl::Status Refuse(absl::string_view flag, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(flag, ": ", problem));
}

// Returns whether any instrumented function has lines.
absl::StatusOr<bool> ReadProgram(const BinaryModel& binary, CodeMap& map) {
  const std::vector<ProgramFunction>& functions = binary.program().functions;
  std::vector<const ObjectFile*> files;
  absl::flat_hash_map<uintptr_t, const ObjectFile*> by_base;
  std::vector<uint64_t> offsets;
  hooks::LoadedObject object;
  for (const ProgramFunction& function : functions) {
    if (object.SegmentOf(function.address) == nullptr)
      object = hooks::ObjectAt(function.address);
    if (object.found() && !by_base.contains(object.base)) {
      CEREBRO_ASSIGN_OR_RETURN(
          file,
          ObjectFile::Open(object.is_executable() ? ExecutablePath()
                                                  : AbsolutePath(object.path),
                           FileOf(object)));
      by_base[object.base] = map.AddObject(std::move(file));
    }
    files.push_back(object.found() ? by_base[object.base] : nullptr);
    offsets.push_back(function.address - object.base);
  }
  bool has_lines = false;
  for (FunctionId id = 0; id < functions.size(); ++id) {
    map.AddFunction(functions[id].linkage_name, files[id], offsets[id]);
    has_lines =
        has_lines || map.lines().HasLinesAt(map.functions()[id].address);
  }
  return has_lines;
}

const char* WhyNoLines(const CodeMap& map) {
  for (const auto& object : map.objects()) {
    if (const char* why = object->WhyNoLines()) return why;
  }
  return kNoLines;
}

bool KnowsCounters(const BinaryModel& binary) {
  for (FunctionId id = 0; id < binary.program().functions.size(); ++id) {
    if (binary.FirstEdgeOf(id) != kNoEdge) return true;
  }
  return false;
}

// The harness may have lines while the library that has changed has none.
void WarnOfFunctionsWithoutLines(CodeMap& map) {
  size_t count = 0;
  const CodeMap::Function* example = nullptr;
  for (const CodeMap::Function& it : map.functions()) {
    // The engine's has taken the place of the header's, whose counter stays.
    if (map.lines().Covers(it.address) || it.symbol == "CerebroObserve")
      continue;
    ++count;
    example = &it;
  }
  if (count == 0) return;
  Log("WARNING: %d of %d functions have no source lines, such as %s; a change "
      "to them is not seen. Compile them with -g or -gline-tables-only\n",
      count, map.functions().size(), Printable(example->symbol));
}

void GroupIntoPlaces(Aim& aim) {
  const AimedLine* last = nullptr;
  for (uint32_t index = 0; index < aim.lines.size(); ++index) {
    const AimedLine& line = aim.lines[index];
    if (line.spots.empty()) continue;
    if (last == nullptr || last->name != line.name ||
        last->owner != line.owner ||
        line.number - last->number > kMaxGapInPlace)
      aim.places.emplace_back();
    aim.places.back().push_back(index);
    last = &line;
  }
}

void Finish(Aim& aim, bool quiet) {
  const auto key = [](const AimedLine& it) {
    return std::tie(it.path, it.name, it.number);
  };
  std::set<std::pair<std::string, uint32_t>> seen;
  std::erase_if(aim.lines, [&](const AimedLine& it) {
    return !it.path.empty() && !seen.emplace(it.path, it.number).second;
  });
  std::stable_sort(aim.lines.begin(), aim.lines.end(), [&](auto& a, auto& b) {
    return std::tuple(a.path.empty(), key(a)) <
           std::tuple(b.path.empty(), key(b));
  });
  GroupIntoPlaces(aim);
  aim.map.lines().Rest();
  size_t count = 0;
  for (const std::vector<uint32_t>& place : aim.places) count += place.size();
  if (!quiet && !aim.unplaced.empty()) {
    Log("INFO: %s change to %s%s cannot be placed in this binary, so %s\n",
        count == 0 ? "the" : "a part of the", Printable(aim.unplaced[0]),
        aim.unplaced.size() > 1
            ? absl::StrCat(" and ", aim.unplaced.size() - 1, " more")
            : "",
        count == 0 ? "all of the code is fuzzed" : "other code gets more time");
  }
  if (quiet || count == 0) return;
  Log("INFO: aiming at %d line%s in %d place%s\n", count, count == 1 ? "" : "s",
      aim.places.size(), aim.places.size() == 1 ? "" : "s");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Aim>> Aim::Take(const Request& request,
                                               const BinaryModel& binary,
                                               bool quiet) {
  auto aim = std::make_unique<Aim>();
  aim->is_diff = request.diff.has_value();
  const char* const flag = aim->is_diff ? "-diff" : "-focus";
  if ((aim->is_diff || !request.focus.empty()) && !KnowsCounters(binary)) {
    return Refuse(flag,
                  "the fuzzer's counters cannot be placed without a PC table; "
                  "compile it with "
                  "-fsanitize=fuzzer-no-link");
  }
  if ((aim->is_diff || !request.focus.empty()) && !LoadLibdw())
    return Refuse(flag, kNoLibdw);
  CEREBRO_ASSIGN_OR_RETURN(has_lines, ReadProgram(binary, aim->map));
  std::vector<std::string> warnings;
  if (aim->is_diff) {
    absl::StatusOr<std::vector<ChangedFile>> files =
        ParseDiff(*request.diff, &aim->unplaced);
    if (!files.ok()) return Refuse(flag, files.status().message());
    if (!has_lines) return Refuse(flag, WhyNoLines(aim->map));
    const absl::Status status =
        AddChangedLines(*std::move(files), *aim, warnings);
    if (!status.ok()) return Refuse(flag, status.message());
    if (!quiet) WarnOfFunctionsWithoutLines(aim->map);
  }
  if (const absl::Status status = AddFocus(request.focus, has_lines, *aim);
      !status.ok())
    return Refuse("-focus", status.message());
  if (!request.focus_function.empty() &&
      !AddFunction(request.focus_function, *aim)) {
    warnings.push_back(absl::StrCat(
        "-focus_function: no instrumented function is called '",
        Printable(request.focus_function), "'; the run goes on without it"));
  }
  for (const std::string& warning : warnings) {
    if (!quiet) Log("WARNING: %s\n", warning);
  }
  if (aim->lines.size() > kMaxLines) {
    return Refuse(flag, absl::StrCat("that is over ", kMaxLines,
                                     " lines; fuzz without aiming"));
  }
  Finish(*aim, quiet);
  return aim;
}

absl::StatusOr<std::string> ReadDiff(const std::string& path) {
  if (const char* copy = getenv(kDiffVariable))
    return ReadFile(copy, kMaxDiffBytes);
  if (path == "-" && isatty(STDIN_FILENO) != 0) {
    return Refuse("-diff=-",
                  "pipe a diff in, as in: git diff | FUZZER -diff=-");
  }
  absl::StatusOr<std::string> text = path == "-"
                                         ? ReadStandardInput(kMaxDiffBytes)
                                         : ReadFile(path, kMaxDiffBytes);
  if (!text.ok()) return Refuse("-diff", text.status().message());
  const int memory = memfd_create("diff", 0);
  const int kept = WriteAll(memory, *text)
                       ? fcntl(memory, F_DUPFD, kPreferredDescriptor)
                       : -1;
  if (kept >= 0) close(memory);
  setenv(kDiffVariable,
         absl::StrCat("/proc/self/fd/", kept >= 0 ? kept : memory).c_str(), 1);
  return text;
}

}  // namespace cerebro
