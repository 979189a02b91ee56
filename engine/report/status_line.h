#ifndef CEREBRO_ENGINE_REPORT_STATUS_LINE_H_
#define CEREBRO_ENGINE_REPORT_STATUS_LINE_H_

#include <cstddef>
#include <cstdint>
#include <string>

namespace cerebro {

struct LiveStatus {
  int64_t micros = 0;
  int64_t max_seconds = 0;  // 0 is no limit.
  uint64_t runs = 0;
  int64_t max_runs = -1;  // -1 is no limit.
  size_t edges = 0;
  size_t features = 0;
  size_t seeds = 0;
  size_t findings = 0;
};

// Leaves out the less important parts to stay within `width` columns.
std::string FormatStatus(const LiveStatus& status, uint64_t runs_per_second,
                         int64_t micros_since_find, size_t width);

// One line below the log that is redrawn in place. Writes nothing unless stderr
// is a terminal.
class StatusLine {
 public:
  // Whether stderr is a terminal that can redraw a line.
  static bool IsPossible();

  explicit StatusLine(bool is_wanted);
  ~StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  // Call once a tick; it draws less often.
  void Show(const LiveStatus& status);

 private:
  const bool is_shown_;
  int64_t next_draw_micros_ = 0;
  size_t features_ = 0;
  int64_t find_micros_ = 0;
  // The speed is that of the last second.
  int64_t window_micros_ = 0;
  uint64_t window_runs_ = 0;
  uint64_t speed_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_STATUS_LINE_H_
