#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using absl::StrAppendFormat;

constexpr size_t kListed = 10;
constexpr size_t kPreviewBytes = 48;

void AppendFindings(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nFindings: %d\n", summary.OpenFindings());
  size_t number = 0;
  for (const Finding& finding : summary.findings) {
    const FindingRecord& record = finding.record;
    StrAppendFormat(
        &text, "%3d. %s (%shit %s times, %d bytes)\n", ++number,
        Printable(finding.record.Title()),
        record.state == "open" ? "" : Printable(record.state) + ", ",
        Grouped(record.count), finding.input.size());
    for (size_t i = 1; i < record.frames.size(); ++i) {
      StrAppendFormat(&text, "     from %s\n", Printable(record.frames[i]));
    }
    if (!record.block.allocation.empty())
      StrAppendFormat(&text, "     past a block from %s\n",
                      Printable(record.block.allocation));
    if (!finding.Caveat().empty())
      StrAppendFormat(&text, "     %s\n", finding.Caveat());
    if (!finding.command.empty())
      StrAppendFormat(&text, "     $ %s\n", Printable(finding.command));
    for (const std::string& command : finding.variant_commands)
      StrAppendFormat(&text, "     or $ %s\n", Printable(command));
  }
}

void AppendBlockers(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nBlockers: %d\n", summary.blockers.size());
  for (size_t i = 0; i < std::min(kListed, summary.blockers.size()); ++i) {
    const Blocker& blocker = summary.blockers[i];
    const Function& function = summary.functions[blocker.function];
    const Function& caller = summary.functions[function.caller];
    StrAppendFormat(
        &text,
        "%3d. %s  %s\n     locks complexity %s in %d function%s\n"
        "     called by %s  %s\n",
        i + 1, Printable(function.name), Printable(PlaceText(function.place)),
        Grouped(blocker.locked_complexity), blocker.locked_functions,
        blocker.locked_functions == 1 ? "" : "s", Printable(caller.name),
        Printable(
            PlaceText(function.call.line > 0 ? function.call : caller.place)));
    if (function.is_in_finding) text += "     only failing inputs get here\n";
    if (function.nearest_seed.empty()) continue;
    StrAppendFormat(&text, "     nearest seed %s\n       \"%s\"\n",
                    Printable(function.nearest_seed),
                    PreviewFile(function.nearest_seed, kPreviewBytes));
  }
}

void AppendFront(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nPareto front: %d of %d seeds\n%14s%8s%10s%8s%10s\n",
                  summary.FrontSize(), summary.seeds.size(), "seed", "bytes",
                  "cost", "edges", "score");
  size_t listed = 0;
  for (const Seed& seed : summary.seeds) {
    if (!seed.is_on_front || ++listed > kListed) continue;
    const QueueEntry& entry = seed.entry;
    StrAppendFormat(&text, "%14s%8d%10d%8d%10.2f\n", entry.sha1.substr(0, 10),
                    entry.size, entry.cost, entry.edges, entry.score);
  }
}

void AppendFiles(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nFiles: %d\n%14s%14s\n", summary.files.size(),
                  "edges", "functions");
  for (size_t i = 0; i < std::min(kListed, summary.files.size()); ++i) {
    const SourceFile& file = summary.files[i];
    const Coverage& c = file.coverage;
    StrAppendFormat(&text, "%14s%14s  %s\n",
                    absl::StrCat(c.covered_edges, "/", c.edges),
                    absl::StrCat(c.covered_functions, "/", c.functions),
                    file.path.empty() ? "(unknown)" : Printable(file.path));
  }
}

}  // namespace

std::string RenderText(const Summary& summary) {
  const Coverage& c = summary.coverage;
  std::string text = absl::StrFormat(
      "%s: %s runs in %s\nCoverage: %s of %s edges (%s), %s of %s functions\n",
      Printable(summary.target), Grouped(summary.TotalRuns()),
      Duration(summary.LongestSeconds()), Grouped(c.covered_edges),
      Grouped(c.edges), Percent(c.covered_edges, c.edges),
      Grouped(c.covered_functions), Grouped(c.functions));
  for (const Run& run : summary.runs) {
    const StatsSample last = run.last();
    StrAppendFormat(&text, "  %s: %s runs in %s, %s edges, %s seeds\n",
                    Printable(run.name), Grouped(last.runs),
                    Duration(last.seconds), Grouped(last.edges),
                    Grouped(last.seeds));
  }
  AppendFindings(summary, text);
  AppendBlockers(summary, text);
  AppendFront(summary, text);
  AppendFiles(summary, text);
  return text;
}

std::string Grouped(double number) {
  std::string text = absl::StrFormat("%.0f", std::max(0.0, number));
  for (size_t at = text.size(); at > 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string Duration(double seconds) {
  const auto s = static_cast<int64_t>(seconds);
  if (s < 10) return absl::StrFormat("%.1f s", seconds);
  if (s < 120) return absl::StrCat(s, " s");
  if (s < 3600) return absl::StrFormat("%d min %02d s", s / 60, s % 60);
  return absl::StrFormat("%d h %02d min", s / 3600, s / 60 % 60);
}

std::string Percent(size_t part, size_t whole) {
  return absl::StrFormat("%.1f%%", whole > 0 ? 100.0 * part / whole : 0);
}

std::string PlaceText(const Place& place) {
  return place.line > 0 ? absl::StrCat(place.file, ":", place.line)
                        : place.file;
}

std::string Preview(absl::string_view bytes, size_t limit) {
  std::string text;
  for (char c : bytes.substr(0, limit)) {
    if (c == '\n' || c == '\\') {
      text += c == '\n' ? "\\n" : "\\\\";
    } else if (absl::ascii_isprint(c)) {
      text += c;
    } else {
      StrAppendFormat(&text, "\\x%02x", static_cast<uint8_t>(c));
    }
  }
  return bytes.size() > limit ? text + "..." : text;
}

std::string PreviewFile(const std::string& path, size_t limit) {
  return Preview(ReadFileStart(path, limit + 1).value_or(""), limit);
}

}  // namespace cerebro::reporter
