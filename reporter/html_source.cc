// The parts of the page that show source text.

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "engine/base/files.h"
#include "reporter/html_parts.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using absl::StrAppend;
using absl::StrAppendFormat;
using absl::StrCat;
using absl::StrFormat;

constexpr size_t kOpenConditions = 10;
constexpr size_t kMaxConditions = 200;
constexpr size_t kMaxChangedRows = 2000;
constexpr size_t kMaxLineBytes = 400;
// So that a browser can open the page: a long file shows only what is near its
// marked lines, in pieces that are laid out as they come into view.
constexpr size_t kMaxLinesShownWhole = 3000;
constexpr uint32_t kContextLines = 4;
constexpr size_t kLinesPerPiece = 200;
constexpr size_t kMaxSourceBytes = size_t{24} << 20;

std::string LineText(absl::string_view line) {
  return Escape(absl::StrReplaceAll(line.substr(0, kMaxLineBytes),
                                    {{"\t", "    "}, {"\f", ""}})) +
         (line.size() > kMaxLineBytes ? "..." : "");
}

// The anchors of lines, by file: its number in the summary.
class Links {
 public:
  explicit Links(const Summary& summary) : summary_(summary) {
    for (const Source& it : summary.sources) {
      if (!it.text.empty())
        numbers_.emplace(it.path, &it - summary.sources.data());
    }
  }

  std::string To(const std::string& path, int64_t line,
                 const std::string& label) const {
    const auto number = numbers_.find(path);
    const std::string title = Escape(summary_.ShortPath(path));
    if (number == numbers_.end())
      return StrFormat(R"(<span title="%s">%s</span>)", title, Escape(label));
    return StrFormat(R"(<a href="#f%d-%d" title="%s">%s</a>)", number->second,
                     line, title, Escape(label));
  }

 private:
  const Summary& summary_;
  std::map<std::string, size_t> numbers_;
};

std::string ConditionTable(const Summary& summary, size_t begin, size_t end) {
  const Links links(summary);
  Table table("conditions",
              {"#", "Condition", "#Behind it", "Values seen, and what to do"});
  for (size_t i = begin; i < std::min(end, summary.conditions.size()); ++i) {
    const BlockingCondition& it = summary.conditions[i];
    const Condition& condition = it.condition;
    std::string names;
    for (const std::string& name : it.first_functions)
      StrAppend(&names, names.empty() ? "" : ", ", name);
    if (it.functions > it.first_functions.size()) names += ", ...";
    table.Add(
        {StrCat(i + 1),
         StrFormat(
             "<code>%s</code><small>%s in %s</small>%s",
             LineText(Shortened(it.code)),
             links.To(it.place.file, it.place.line,
                      PlaceText({NameOf(it.place.file), it.place.line})),
             Escape(condition.function),
             it.is_in_finding
                 ? "<span class='tag bad'>only failing inputs get past</span>"
                 : ""),
         StrFormat("%s%s<small class=names>%s</small>", Behind(it),
                   Bar(it.lines, summary.conditions[0].lines), Escape(names)),
         StrFormat("<code>%s</code><small%s>%s</small>%s",
                   Escape(condition.seen.values),
                   condition.effect == Condition::kNone ? " class=bad" : "",
                   Escape(condition.Advice()), SeedCell(it.nearest_seed))});
  }
  return table.Finish();
}

// What a line shows besides its state.
struct Mark {
  bool is_changed = false;
  std::string remark;
};
using Marks = std::map<uint32_t, Mark>;

std::map<std::string, Marks> MarksOf(const Summary& summary) {
  std::map<std::string, Marks> marks;
  for (size_t i = 0; i < std::min(kMaxConditions, summary.conditions.size());
       ++i) {
    const BlockingCondition& it = summary.conditions[i];
    marks[it.place.file][it.place.line].remark =
        StrCat("blocker ", i + 1, ": ", Behind(it));
  }
  for (const VerdictRecord& it : summary.verdicts) {
    marks[it.path][it.line] = {true,
                               it.sentence.substr(0, it.sentence.find(": "))};
    marks[it.condition_path][it.condition_line];
  }
  for (const Finding& it : summary.findings) {
    if (it.record.state != "fixed")
      marks[it.place.file][it.place.line].remark = it.Title();
  }
  return marks;
}

std::vector<bool> ShownLines(const Source& source, const Marks& marks) {
  const size_t count = source.text.size();
  std::vector<bool> is_shown(count + 1, count <= kMaxLinesShownWhole);
  const auto show = [&](size_t line) {
    for (size_t it = line - std::min<size_t>(line, kContextLines);
         it <= std::min(count, line + kContextLines); ++it)
      is_shown[it] = true;
  };
  for (const auto& [line, state] : source.lines) {
    if (state != LineState::kOutOfReach) show(line);
  }
  for (const auto& [line, mark] : marks) show(line);
  return is_shown;
}

std::string Listing(const Source& source, size_t number, const Marks& marks) {
  constexpr const char* kStyles[] = {"none", "far", "miss", "ran"};
  const std::vector<bool> is_shown = ShownLines(source, marks);
  std::string html = "<div class=source><pre>";
  const char* open = nullptr;
  const auto switch_to = [&](const char* style) {
    if (style == open) return;
    if (open != nullptr) html += "</b>";
    open = style;
    if (style != nullptr) StrAppend(&html, "<b class=", style, ">");
  };
  for (uint32_t line = 1, shown = 0; line <= source.text.size(); ++line) {
    if (!is_shown[line]) {
      if (!is_shown[line - 1] && line > 1) continue;
      switch_to(kStyles[0]);
      html += "   ...\n";
      continue;
    }
    if (++shown % kLinesPerPiece == 0) {
      switch_to(nullptr);
      html += "</pre><pre>";
    }
    const auto state = source.lines.find(line);
    switch_to(
        kStyles[state != source.lines.end() ? static_cast<int>(state->second)
                                            : 0]);
    const auto mark = marks.find(line);
    if (mark == marks.end()) {
      StrAppendFormat(&html, "%6d  %s\n", line,
                      LineText(source.text[line - 1]));
      continue;
    }
    StrAppendFormat(&html, "<u id=\"f%d-%d\">%6d%c</u> %s  <em>%s</em>\n",
                    number, line, line, mark->second.is_changed ? '+' : ' ',
                    LineText(source.text[line - 1]),
                    Escape(mark->second.remark));
  }
  switch_to(nullptr);
  return html + "</pre></div>";
}

}  // namespace

std::string ChangesSection(const Summary& summary) {
  if (summary.verdicts.empty()) return "";
  const Links links(summary);
  Table table("changes", {"Line", "Source", "Verdict"});
  const VerdictRecord* last = nullptr;
  size_t rows = 0;
  for (const VerdictRun& run : RunsOfVerdicts(summary.verdicts)) {
    const bool is_foreign = run.first->path.empty();
    for (const VerdictRecord* it = run.first;
         it <= (is_foreign ? run.first : run.last); ++it) {
      if (++rows > kMaxChangedRows) break;
      std::string sentence = Escape(it->sentence);
      if (it->condition_line > 0)
        sentence =
            links.To(it->condition_path, it->condition_line, it->sentence);
      const bool repeats = last != nullptr && last->sentence == it->sentence;
      table.Add(
          {links.To(it->path, it->line,
                    is_foreign ? run.Label() : PlaceText({it->name, it->line})),
           StrFormat("<code class=%s>%s</code>",
                     it->verdict == "ran"       ? "ran"
                     : it->verdict == "blocked" ? "miss"
                                                : "far",
                     is_foreign ? "" : LineText(it->text)),
           StrFormat("<span%s>%s</span><small>%s</small>",
                     it->in_finding ? " class=bad" : "", sentence,
                     repeats ? "" : Escape(it->advice))});
      last = it;
    }
  }
  return Section(
      "changes", summary.verdicts[0].is_changed ? "The change" : "The focus",
      StrCat(Escape(VerdictTotals(summary.verdicts)),
             rows > kMaxChangedRows ? ". The first are here; --json has all."
                                    : "."),
      table.Finish());
}

std::string ConditionsSection(const Summary& summary) {
  const size_t count = summary.conditions.size();
  if (count == 0)
    return Section("blockers", "Blockers",
                   "No condition keeps a line from running.", "");
  std::string html = ConditionTable(summary, 0, kOpenConditions);
  if (count > kOpenConditions) {
    StrAppend(
        &html, "<details><summary>Blockers ", kOpenConditions + 1, " to ",
        std::min(count, kMaxConditions), " of ", Grouped(count), "</summary>",
        ConditionTable(summary, kOpenConditions, kMaxConditions), "</details>");
  }
  return Section("blockers", "Blockers",
                 "Conditions with a side that no input has taken, by the lines "
                 "behind them. A line counts "
                 "for one condition only.",
                 html);
}

std::string SourceSection(const Summary& summary) {
  std::map<std::string, Marks> marks = MarksOf(summary);
  std::string html;
  size_t far = 0;
  for (const Source& it : summary.sources) {
    if (it.reachable == 0 && !it.is_changed) {
      ++far;
      continue;
    }
    StrAppendFormat(
        &html,
        "<details class=\"file\"%s><summary><code>%s</code>%s<span "
        "class=\"figures\"><small>%s out of "
        "reach</small> %s lines%s</span></summary>%s</details>\n",
        it.is_changed && it.text.size() <= kLinesPerPiece ? " open" : "",
        Escape(summary.ShortPath(it.path)),
        !it.is_changed                   ? ""
        : summary.verdicts[0].is_changed ? " <span class=tag>changed</span>"
                                         : " <span class=tag>in focus</span>",
        Grouped(it.lines.size() - it.reachable), OutOf(it.ran, it.reachable),
        Bar(it.ran, it.reachable),
        it.text.empty() ? "<p>The file is not where it was compiled.</p>"
        : html.size() > kMaxSourceBytes
            ? "<p>The page is full; --lcov has all files.</p>"
            : Listing(it, &it - summary.sources.data(), marks[it.path]));
  }
  return Section("source", "Source",
                 StrCat("Lines that <b class=ran>ran</b>, <b class=miss>did "
                        "not run</b>, or are <b "
                        "class=far>out of this harness's reach</b>. Changed "
                        "files come first, then those "
                        "with most to cover.",
                        far > 0 ? StrCat(" Left out: ", Counted(far, "file"),
                                         " with nothing in reach.")
                                : ""),
                 html);
}

}  // namespace cerebro::reporter
