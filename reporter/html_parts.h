#ifndef CEREBRO_REPORTER_HTML_PARTS_H_
#define CEREBRO_REPORTER_HTML_PARTS_H_

#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "reporter/summary.h"

// What the page is made of. All results are HTML.

namespace cerebro::reporter {

// Everything that comes from a run directory or a source file passes through
// here. The result is safe as an element's text and in a quoted attribute.
std::string Escape(absl::string_view text);

std::string Block(absl::string_view text);
std::string NameAndPlace(const std::string& name, const Place& place);
std::string Bar(double part, double whole);
std::string OutOf(size_t part, size_t whole);
std::string SeedCell(const std::string& path);
// Its arguments are HTML.
std::string Section(absl::string_view id, absl::string_view title,
                    absl::string_view lead, const std::string& body);

// Cells are HTML. A heading that starts with '#' is that of a numeric column.
class Table {
 public:
  Table(absl::string_view style,
        std::initializer_list<absl::string_view> headings)
      : html_(absl::StrCat(R"(<div class="scroll"><table class=")", style,
                           R"("><thead><tr>)")) {
    for (absl::string_view heading : headings) {
      styles_.push_back(absl::ConsumePrefix(&heading, "#") ? " class=n" : "");
      absl::StrAppend(&html_, "<th", styles_.back(), ">", heading, "</th>");
    }
    html_ += "</tr></thead><tbody>\n";
  }

  void Add(std::initializer_list<std::string> cells) {
    html_ += "<tr>";
    size_t column = 0;
    for (const std::string& cell : cells) {
      absl::StrAppend(&html_, "<td", styles_[column++], ">", cell, "</td>");
    }
    html_ += "</tr>\n";
  }

  std::string Finish() const { return html_ + "</tbody></table></div>"; }

 private:
  std::string html_;
  std::vector<const char*> styles_;
};

// In html_job.cc.
std::string HarnessesSection(const Summary& summary);
std::string DifferencesSection(const Summary& summary);

// In html_source.cc.
std::string ChangesSection(const Summary& summary);
std::string ConditionsSection(const Summary& summary);
std::string SourceSection(const Summary& summary);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_HTML_PARTS_H_
