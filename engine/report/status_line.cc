#include "engine/report/status_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/base/clock.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

// Each line of the log wipes the status, so it has to come back soon.
constexpr int64_t kRedrawMicros = 30 * kMicrosPerMilli;
constexpr size_t kBarWidth = 10;
constexpr size_t kUsualColumns = 80;

std::string Duration(int64_t micros) {
  const int64_t s = micros / kMicrosPerSecond;
  if (s < 60) return absl::StrCat(s, "s");
  if (s < 3600) return absl::StrFormat("%dm%02ds", s / 60, s % 60);
  return absl::StrFormat("%dh%02dm", s / 3600, s / 60 % 60);
}

std::string Short(uint64_t count) {
  if (count < 10000) return absl::StrCat(count);
  if (count < 1000000) return absl::StrCat(count / 1000, "k");
  return absl::StrCat(count / 1000000, ".", count / 100000 % 10, "M");
}

// Toward whichever limit is nearer; -1 if there is none.
int Percent(const LiveStatus& status) {
  double done = -1;
  if (status.max_seconds > 0) done = status.micros / 1e4 / status.max_seconds;
  if (status.max_runs > 0) {
    done = std::max(done, 100.0 * status.runs / status.max_runs);
  }
  return std::min(done, 100.0);
}

}  // namespace

std::string FormatStatus(const LiveStatus& status, uint64_t runs_per_second,
                         int64_t micros_since_find, size_t width) {
  std::string progress = Duration(status.micros);
  std::string bar;
  if (const int percent = Percent(status); percent >= 0) {
    progress = absl::StrCat(percent, "% ", progress);
    const size_t full = percent * kBarWidth / 100;
    bar = absl::StrCat("[", std::string(full, '#'),
                       std::string(kBarWidth - full, '.'), "] ");
  }
  std::vector<std::string> parts = {
      progress,
      absl::StrCat(Short(runs_per_second), " runs/s"),
      absl::StrCat(status.edges, " edges"),
      absl::StrCat("last find ", Duration(micros_since_find), " ago"),
      absl::StrCat(status.findings,
                   status.findings == 1 ? " finding" : " findings"),
      absl::StrCat(status.seeds, " seeds")};
  std::string line = absl::StrJoin(parts, " | ");
  if (bar.size() + line.size() > width) {
    parts.pop_back();
    line = absl::StrJoin(parts, " | ");
  }
  return bar.size() + line.size() <= width ? bar + line : line.substr(0, width);
}

bool StatusLine::IsPossible() {
  const char* terminal = getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || absl::string_view(terminal) != "dumb");
}

StatusLine::StatusLine(bool is_wanted) : is_shown_(is_wanted && IsPossible()) {
  SetLogWipesStatusLine(is_shown_);
}

StatusLine::~StatusLine() {
  if (next_draw_micros_ > 0) WriteAll(STDERR_FILENO, "\r\033[K");
  SetLogWipesStatusLine(false);
}

void StatusLine::Show(const LiveStatus& status) {
  if (!is_shown_ || status.micros < next_draw_micros_) return;
  if (status.features != features_) find_micros_ = status.micros;
  features_ = status.features;
  const int64_t window = status.micros - window_micros_;
  if (window >= kMicrosPerSecond || window_micros_ == 0) {
    speed_ = PerSecond(status.runs - window_runs_, window);
  }
  if (window >= kMicrosPerSecond) {
    window_micros_ = status.micros;
    window_runs_ = status.runs;
  }
  // A job in the background must not draw over the prompt.
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return;
  next_draw_micros_ = status.micros + kRedrawMicros;

  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  // A line that wrapped could not be wiped.
  const size_t columns = size.ws_col > 2 ? size.ws_col : kUsualColumns;
  WriteAll(STDERR_FILENO,
           absl::StrCat("\r\033[K\033[1m",
                        FormatStatus(status, speed_,
                                     status.micros - find_micros_, columns - 2),
                        "\033[0m "));
}

}  // namespace cerebro
