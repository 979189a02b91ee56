#include "analyzer/source/report.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"

namespace cerebro::source {
namespace {

constexpr char kEraseLine[] = "\r\033[K";
constexpr size_t kDefaultColumns = 80;

bool IsTerminal() {
  const char* name = std::getenv("TERM");
  return isatty(STDERR_FILENO) &&
         (name == nullptr || absl::string_view(name) != "dumb");
}

size_t Columns() {
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : kDefaultColumns;
}

}  // namespace

std::string FormatMostComplex(const Profile& profile, size_t count) {
  const std::vector<double> scores = ProfileComplexities(profile);
  std::vector<size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return scores[a] > scores[b]; });
  order.resize(std::min(count, order.size()));
  if (order.empty()) return "";
  std::string table =
      "Most complex functions:\n  complexity  cyclomatic    bugs  function\n";
  for (const size_t i : order) {
    const ProfileFunction& function = profile.functions[i];
    absl::StrAppendFormat(&table, "  %10.1f  %10.0f  %6.2f  %s  %s:%d\n",
                          scores[i], function.cyclomatic,
                          function.halstead_bugs, function.name, function.file,
                          function.line);
  }
  return table;
}

ProgressLine::ProgressLine(size_t total)
    : total_(total), enabled_(IsTerminal()) {}

void ProgressLine::Show(size_t done, const std::string& file) const {
  if (!enabled_) return;
  // A line that wraps cannot be erased.
  const std::string line = absl::StrFormat("[%d/%d] %s", done, total_, file)
                               .substr(0, Columns() - 1);
  absl::FPrintF(stderr, "%s%s", kEraseLine, line);
}

void ProgressLine::Clear() const {
  if (enabled_) std::fputs(kEraseLine, stderr);
}

}  // namespace cerebro::source
