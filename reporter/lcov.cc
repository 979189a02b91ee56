#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "engine/base/log.h"
#include "reporter/render.h"

namespace cerebro::reporter {

std::string RenderLcov(const Summary& summary) {
  // Copies of a static function share a record.
  std::map<std::string, std::map<std::string, const Function*>> functions;
  for (const Function& it : summary.functions) {
    if (it.place.line == 0 || it.symbol.empty()) continue;
    const Function*& known = functions[it.place.file][it.symbol];
    if (known == nullptr || it.covered) known = &it;
  }
  // genhtml stops at a file that it cannot read.
  const bool has_texts =
      std::any_of(summary.sources.begin(), summary.sources.end(),
                  [](const Source& it) { return !it.text.empty(); });
  std::string text;
  for (const Source& source : summary.sources) {
    if (has_texts && source.text.empty()) continue;
    absl::StrAppendFormat(&text, "TN:\nSF:%s\n", Printable(source.path));
    size_t covered = 0;
    for (const auto& [symbol, it] : functions[source.path]) {
      absl::StrAppendFormat(&text, "FN:%1$d,%2$s\nFNDA:%3$d,%2$s\n",
                            it->place.line, Printable(symbol), it->covered);
      covered += it->covered;
    }
    absl::StrAppendFormat(&text, "FNF:%d\nFNH:%d\n",
                          functions[source.path].size(), covered);
    for (const auto& [line, state] : source.lines)
      absl::StrAppendFormat(&text, "DA:%d,%d\n", line,
                            state == LineState::kRan);
    absl::StrAppendFormat(&text, "LF:%d\nLH:%d\nend_of_record\n",
                          source.lines.size(), source.ran);
  }
  return text;
}

}  // namespace cerebro::reporter
