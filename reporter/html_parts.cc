#include "reporter/html_parts.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/text.h"
#include "reporter/render.h"

namespace cerebro::reporter {

using absl::StrAppend;
using absl::StrCat;
using absl::StrFormat;

std::string Escape(absl::string_view text) {
  return absl::StrReplaceAll(ToUtf8(Printable(text)), {{"&", "&amp;"},
                                                       {"<", "&lt;"},
                                                       {">", "&gt;"},
                                                       {"\"", "&quot;"},
                                                       {"'", "&#39;"}});
}

std::string Block(absl::string_view text) {
  std::string html = "<pre>";
  for (absl::string_view line :
       absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n')) {
    StrAppend(&html, Escape(line), "\n");
  }
  return html + "</pre>";
}

std::string NameAndPlace(const std::string& name, const Place& place) {
  const std::string where = PlaceText(place);
  return StrFormat(R"(<code>%s</code> <small title="%s">%s</small>)",
                   Escape(name), Escape(where), Escape(NameOf(where)));
}

std::string Bar(double part, double whole) {
  return StrFormat(R"(<span class="bar"><i style="width:%.1f%%"></i></span>)",
                   whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0);
}

std::string OutOf(size_t part, size_t whole) {
  return StrCat(Grouped(part), " / ", Grouped(whole));
}

std::string SeedCell(const std::string& path) {
  constexpr size_t kSeedPreviewBytes = 96;
  if (path.empty()) return "";
  return StrFormat(
      R"(<div class="seed" title="%s"><small>%s</small> <code>%s</code></div>)",
      Escape(path), Escape(NameOf(path).substr(0, 8)),
      Escape(PreviewFile(path, kSeedPreviewBytes)));
}

std::string Section(absl::string_view id, absl::string_view title,
                    absl::string_view lead, const std::string& body) {
  return StrFormat(
      "<section id=\"%s\"><h2>%s</h2><p class=\"lead\">%s</p>%s</section>\n",
      id, title, lead, body);
}

}  // namespace cerebro::reporter
