#include "engine/gtest/values/phrase.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace cerebro::gtest {
namespace {

constexpr size_t kColumns = 80;
constexpr size_t kStep = 2;
// Deeper values still get this much room.
constexpr size_t kLeastRoom = 40;

// Stops soon after `text` has passed `limit`.
void AppendFlat(const Phrase& phrase, size_t limit, std::string& text) {
  const char* quote = phrase.form == Phrase::kString ? "\"" : "";
  absl::StrAppend(&text, phrase.open, quote);
  for (const Phrase& item : phrase.items) {
    if (text.size() > limit) return;
    const bool is_first = &item == phrase.items.data();
    if (phrase.form == Phrase::kLines) {
      absl::StrAppend(&text, is_first ? "" : " ",
                      absl::StripLeadingAsciiWhitespace(item.open));
      continue;
    }
    if (!is_first && phrase.form == Phrase::kList) text += ", ";
    AppendFlat(item, limit, text);
  }
  absl::StrAppend(&text, quote, phrase.close);
}

class Layout {
 public:
  // Goes on in the last line, which began at `indent`.
  void Add(const Phrase& phrase, size_t indent) {
    std::string flat;
    AppendFlat(phrase, Room(indent), flat);
    if (flat.size() < Room(indent) || phrase.items.empty()) {
      text_ += phrase.OnOneLine();
      return;
    }
    text_ += phrase.open;
    if (phrase.form == Phrase::kString) {
      AddString(phrase, indent + kStep);
    } else if (phrase.form == Phrase::kList && phrase.items.size() == 1 &&
               phrase.open.ends_with('(') &&
               phrase.items[0].open.size() < Room(indent)) {
      Add(phrase.items[0], indent);
    } else {
      AddItems(phrase, indent + kStep);
      NewLine(indent);
    }
    text_ += phrase.close;
  }

  void NewLine(size_t indent) {
    if (!text_.empty()) {
      absl::StripTrailingAsciiWhitespace(&text_);
      text_ += '\n';
    }
    line_start_ = text_.size();
    text_.append(indent, ' ');
  }

  std::string Finish() { return text_ + "\n"; }

 private:
  size_t Room(size_t indent) const {
    const size_t end = std::max(kColumns, indent + kLeastRoom);
    return end - std::min(end, text_.size() - line_start_);
  }

  // Short words fill their lines. Anything else gets one of its own.
  void AddItems(const Phrase& phrase, size_t indent) {
    constexpr size_t kShort = 12;
    const bool is_list = phrase.form == Phrase::kList;
    const bool fills =
        is_list && std::all_of(phrase.items.begin(), phrase.items.end(),
                               [](const Phrase& item) {
                                 return item.form == Phrase::kWord &&
                                        item.close.empty() &&
                                        item.open.size() <= kShort &&
                                        item.open.find('=') == item.open.npos;
                               });
    for (const Phrase& item : phrase.items) {
      if (fills && &item != phrase.items.data() &&
          item.open.size() + 2 <= Room(indent)) {
        text_ += ' ';
      } else {
        NewLine(indent);
      }
      Add(item, indent);
      if (is_list && &item != &phrase.items.back()) text_ += ',';
    }
  }

  // Literals that follow each other are one.
  void AddString(const Phrase& phrase, size_t indent) {
    constexpr size_t kForTheEnd = 3;
    // A prefix such as u8 must stay with its quote.
    if (text_.back() == ' ' || text_.back() == '(') NewLine(indent);
    text_ += '"';
    bool ends_line = false;
    for (const Phrase& item : phrase.items) {
      if (text_.back() != '"' || text_.ends_with("\\\"")) {
        if (ends_line || item.open.size() + kForTheEnd > Room(indent)) {
          text_ += '"';
          NewLine(indent);
          text_ += '"';
        }
      }
      text_ += item.open;
      ends_line = item.open == "\\n";
    }
    text_ += '"';
  }

  std::string text_;
  size_t line_start_ = 0;
};

}  // namespace

std::string Phrase::OnOneLine() const {
  std::string text;
  AppendFlat(*this, SIZE_MAX, text);
  return text;
}

std::string Phrase::LaidOut(size_t indent) const {
  Layout layout;
  layout.NewLine(indent);
  layout.Add(*this, indent);
  return layout.Finish();
}

}  // namespace cerebro::gtest
