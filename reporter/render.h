#ifndef CEREBRO_REPORTER_RENDER_H_
#define CEREBRO_REPORTER_RENDER_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "reporter/summary.h"

namespace cerebro::reporter {

// One page, with no script and nothing to fetch.
std::string RenderHtml(const Summary& summary);
// The top of each list, safe to print on a terminal.
std::string RenderText(const Summary& summary);
// Everything.
std::string RenderJson(const Summary& summary);

// What the page and the text have in common.

// "12,345".
std::string Grouped(double number);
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
