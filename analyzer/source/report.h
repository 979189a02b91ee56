// What cerebro-analyze tells the person who runs it.

#ifndef CEREBRO_ANALYZER_SOURCE_REPORT_H_
#define CEREBRO_ANALYZER_SOURCE_REPORT_H_

#include <cstddef>
#include <string>

#include "analyzer/model/profile.h"

namespace cerebro::source {

// Returns a table of the `count` most complex functions.
std::string FormatMostComplex(const Profile& profile, size_t count);

// A line on standard error that is rewritten in place. Silent unless that is a
// terminal.
class ProgressLine {
 public:
  explicit ProgressLine(size_t total);

  void Show(size_t done, const std::string& file) const;
  // To be called before anything else is printed.
  void Clear() const;

 private:
  size_t total_;
  bool enabled_;
};

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_REPORT_H_
