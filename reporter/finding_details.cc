#include "reporter/finding_details.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"

namespace cerebro::reporter {
namespace {

using PathsByName = std::multimap<std::string, std::string>;

// For a word such as "/src/../lib/a.c:12:3". A space may have cut off its
// start.
Place PlaceIn(absl::string_view word, const PathsByName& paths) {
  const std::vector<std::string> parts = absl::StrSplit(word, ':');
  Place place;
  if (parts.size() < 2 || !absl::SimpleAtoi(parts[1], &place.line)) return {};
  const auto [begin, end] = paths.equal_range(NameOf(parts[0]));
  for (auto it = begin; it != end; ++it) {
    if (it == begin || absl::EndsWith(it->second, NormalPath(parts[0])))
      place.file = it->second;
  }
  return place.file.empty() ? Place() : place;
}

}  // namespace

std::string TestOf(const Run& run) {
  for (absl::string_view argument : run.info.arguments) {
    if (absl::ConsumePrefix(&argument, "--fuzz=")) return std::string(argument);
  }
  return "";
}

std::string AssertionIn(absl::string_view report) {
  const size_t mark = report.find(": Failure\n");
  if (mark == report.npos) return "";
  report.remove_prefix(report.rfind('\n', mark) + 1);
  return std::string(absl::StripTrailingAsciiWhitespace(report.substr(
      0, std::min(report.find("\n=="), report.find("\nAddressSanitizer")))));
}

void LocateFindings(Summary& summary) {
  PathsByName paths;
  for (const Source& it : summary.sources)
    paths.emplace(NameOf(it.path), it.path);
  for (Finding& finding : summary.findings) {
    absl::string_view report = finding.record.report;
    // The stack of a hang starts in whatever its loop had called.
    if (finding.record.kind == "timeout" && !finding.record.frames.empty()) {
      const size_t loop =
          report.find(absl::StrCat(" in ", finding.record.frames[0], " "));
      if (loop != report.npos) report.remove_prefix(loop);
    }
    // After a failed call, a leak is at the function that has dropped the
    // block.
    if (const BugSignature& it = finding.record;
        !it.trigger.empty() && !it.Leaks().empty() && !it.Function().empty()) {
      const size_t owner =
          report.find(absl::StrCat(" in ", it.Function(), " "));
      if (owner != report.npos) report.remove_prefix(owner);
    }
    for (absl::string_view word :
         absl::StrSplit(report, absl::ByAnyChar(" \n"))) {
      finding.place = PlaceIn(word, paths);
      if (finding.place.line > 0) break;
    }
  }
}

}  // namespace cerebro::reporter
