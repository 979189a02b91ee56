#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "engine/base/log.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using FunctionsBySymbol = std::map<std::string, const Function*>;

// From version 2 on, genhtml gives a function all lines up to the next one, and
// refuses a file in which they contradict it. Those may be of inlined code; the
// function is then left out.
std::string FunctionRecords(const Source& source,
                            const FunctionsBySymbol& functions) {
  std::map<uint32_t, std::vector<const Function*>, std::greater<>> by_line;
  for (const auto& [symbol, it] : functions)
    by_line[it->place.line].push_back(it);
  const auto has_run = [](const auto& line) {
    return line.second == LineState::kRan;
  };
  std::string text;
  size_t listed = 0;
  size_t covered = 0;
  auto end = source.lines.end();
  for (const auto& [line, copies] : by_line) {
    const auto first = source.lines.lower_bound(line);
    const bool has_seed =
        std::any_of(copies.begin(), copies.end(),
                    [](const Function* it) { return it->covered; });
    const bool ran_at_start_up = !has_seed && first != end && has_run(*first);
    if ((has_seed || ran_at_start_up) != std::any_of(first, end, has_run))
      continue;
    end = first;
    for (const Function* it : copies) {
      const bool is_hit = it->covered || ran_at_start_up;
      absl::StrAppendFormat(&text, "FN:%1$d,%2$s\nFNDA:%3$d,%2$s\n", line,
                            Printable(it->symbol), is_hit);
      ++listed;
      covered += is_hit;
    }
  }
  return absl::StrFormat("%sFNF:%d\nFNH:%d\n", text, listed, covered);
}

}  // namespace

std::string RenderLcov(const Summary& summary) {
  // Copies of a static function share a record.
  std::map<std::string, FunctionsBySymbol> functions;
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
    text += FunctionRecords(source, functions[source.path]);
    for (const auto& [line, state] : source.lines)
      absl::StrAppendFormat(&text, "DA:%d,%d\n", line,
                            state == LineState::kRan);
    absl::StrAppendFormat(&text, "LF:%d\nLH:%d\nend_of_record\n",
                          source.lines.size(), source.ran);
  }
  return text;
}

}  // namespace cerebro::reporter
