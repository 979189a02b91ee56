#ifndef CEREBRO_REPORTER_RENDER_H_
#define CEREBRO_REPORTER_RENDER_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "reporter/summary.h"
#include "reporter/verdicts.h"

namespace cerebro::reporter {

// One page, with no script and nothing to fetch.
std::string RenderHtml(const Summary& summary);
// The top of each list, safe to print on a terminal.
std::string RenderText(const Summary& summary);
// Everything.
std::string RenderJson(const Summary& summary);
// A few lines, for a pull request.
std::string RenderMarkdown(const Summary& summary);
// The line coverage, as a tracefile.
std::string RenderLcov(const Summary& summary);
// The findings, and the changed lines that have not run; SARIF 2.1.0.
std::string RenderSarif(const Summary& summary);

// What those have in common.

// "12,345".
std::string Grouped(double number);
// "1 line" or "2 lines".
std::string Counted(size_t count, const char* noun);
// "12 lines in 2 functions".
std::string Behind(const BlockingCondition& condition);
// A line of code, cut to fit in a table.
std::string Shortened(const std::string& code);
// "45 s", "3 min 20 s" or "2 h 05 min".
std::string Duration(double seconds);
// "61.5%".
std::string Percent(size_t part, size_t whole);
// "file:line", as far as they are known.
std::string PlaceText(const Place& place);
// At most `limit` bytes in printable ASCII, with C's escapes.
std::string Preview(absl::string_view bytes, size_t limit);
// The same for a file; empty if it cannot be read.
std::string PreviewFile(const std::string& path, size_t limit);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_RENDER_H_
