// Edits that keep words whole and brackets balanced, so that a mutant of text
// has a fair chance of getting through its parser.

#include <algorithm>
#include <charconv>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "engine/base/characters.h"
#include "engine/mutate/edits.h"

namespace cerebro::edits {
namespace {

// No edit looks further than this, so none is slow on a large input.
constexpr size_t kReach = 256;

struct Range {
  size_t begin;
  size_t end;

  size_t size() const { return end - begin; }
  absl::string_view In(absl::string_view text) const {
    return {text.data() + begin, size()};
  }
};

// Text put together for an edit. What does not fit is cut off.
class Snippet {
 public:
  Snippet& operator<<(absl::string_view text) {
    const size_t count = std::min(text.size(), sizeof(bytes_) - size_);
    if (count > 0) std::memcpy(bytes_ + size_, text.data(), count);
    size_ += count;
    return *this;
  }
  Snippet& operator<<(char c) { return *this << absl::string_view(&c, 1); }
  absl::string_view text() const { return {bytes_, size_}; }

 private:
  char bytes_[4 * kReach];
  size_t size_ = 0;
};

bool IsQuote(char c) { return c == '"' || c == '\'' || c == '`'; }
bool EndsStatement(char c) { return c == ';' || c == '\n'; }

// Widens `at` over the bytes on both sides for which `belongs` holds.
template <typename Predicate>
Range RunAround(absl::string_view text, size_t at, Predicate belongs) {
  const char* bytes = text.data();
  Range run = {at, at};
  const size_t first = at > kReach ? at - kReach : 0;
  const size_t last = std::min(text.size(), at + kReach);
  while (run.begin > first && belongs(bytes[run.begin - 1])) --run.begin;
  while (run.end < last && belongs(bytes[run.end])) ++run.end;
  return run;
}

// The first run of such bytes from `at` on. Empty if there is none in reach.
template <typename Predicate>
Range NextRun(absl::string_view text, size_t at, Predicate belongs) {
  const size_t last = std::min(text.size(), at + kReach);
  while (at < last && !belongs(text.data()[at])) ++at;
  return RunAround(text, at, belongs);
}

// Moves `at` out of the middle of a word.
size_t Boundary(absl::string_view text, size_t at) {
  if (at == text.size() || !IsWordByte(text.data()[at])) return at;
  return RunAround(text, at, IsWordByte).begin;
}

// Returns the end of the item at `at`: a word with any brackets right behind
// it, a bracketed group, a quoted string or one other character.
size_t ItemEnd(absl::string_view text, size_t at, size_t last) {
  const char* bytes = text.data();
  if (IsQuote(bytes[at])) {
    const char* close = std::find(bytes + at + 1, bytes + last, bytes[at]);
    return close != bytes + last ? close + 1 - bytes : at + 1;
  }
  size_t end = at;
  while (end < last && IsWordByte(bytes[end])) ++end;
  if (end < last && IsOpening(bytes[end])) {
    int depth = 0;
    for (size_t i = end; i < last; ++i) {
      depth += IsOpening(bytes[i]) - IsClosing(bytes[i]);
      if (depth == 0) return i + 1;
    }
  }
  return std::max(end, at + 1);
}

// A phrase is one or more items in a row, at one level of brackets.
Range PhraseAt(Edit& edit, absl::string_view text, size_t at) {
  const char* bytes = text.data();
  at = Boundary(text, at);
  const size_t last = std::min(text.size(), at + kReach);
  const auto skip_spaces = [&](size_t from) {
    while (from < last && IsSpaceByte(bytes[from])) ++from;
    return from;
  };
  Range phrase = {skip_spaces(at), skip_spaces(at)};
  for (size_t items = edit.random.Between(1, 1 << edit.random.Below(5));
       items > 0; --items) {
    const size_t next = skip_spaces(phrase.end);
    if (next == last) break;
    if (phrase.size() > 0 && (IsClosing(bytes[next]) || bytes[next] == ';')) {
      break;
    }
    phrase.end = ItemEnd(text, next, last);
  }
  return phrase;
}

Range OwnPhrase(Edit& edit) {
  return PhraseAt(edit, edit.text(), edit.Position(edit.size - 1));
}

// Mostly another input; sometimes this one, whose names are then declared.
absl::string_view TextSource(Edit& edit) {
  const absl::string_view donor = edit.Donor();
  return donor.empty() || edit.random.OneIn(4) ? edit.text() : donor;
}

// Returns a phrase to put at `at`. Where possible it is one that follows the
// same word or sign in its own text, and so is likely to fit.
absl::string_view BorrowPhrase(Edit& edit, size_t at) {
  const absl::string_view text = edit.text();
  size_t end = at;
  while (end > 0 && at - end < kReach && IsSpaceByte(text[end - 1])) --end;
  const absl::string_view context =
      end == 0 ? "" : Range{Boundary(text, end - 1), end}.In(text);

  absl::string_view source = TextSource(edit);
  size_t from = edit.random.Below(source.size());
  for (int tries = context.empty() || edit.random.OneIn(3) ? 0 : 4; tries > 0;
       --tries) {
    const size_t start = edit.random.Below(from + 1);
    if (const void* same = memmem(source.data() + start,
                                  std::min(source.size() - start, 4 * kReach),
                                  context.data(), context.size())) {
      from = static_cast<const char*>(same) - source.data() + context.size();
      break;
    }
    source = TextSource(edit);
    from = edit.random.Below(source.size());
  }
  return PhraseAt(edit, source, from).In(source);
}

absl::string_view PickWord(Edit& edit) {
  if (!edit.random.OneIn(3)) {
    const absl::string_view token = edit.Token();
    if (!token.empty()) return token;
  }
  const absl::string_view source = TextSource(edit);
  return NextRun(source, edit.random.Below(source.size()), IsWordByte)
      .In(source);
}

// Replaces `range`, with a space on each side where words would run together.
bool Put(Edit& edit, Range range, absl::string_view text) {
  if (text.empty()) return false;
  Snippet snippet;
  if (range.begin > 0 && IsWordByte(edit.data[range.begin - 1]) &&
      IsWordByte(text.front())) {
    snippet << ' ';
  }
  snippet << text;
  if (range.end < edit.size && IsWordByte(edit.data[range.end]) &&
      IsWordByte(text.back())) {
    snippet << ' ';
  }
  return edit.Replace(range.begin, range.size(), snippet.text());
}

// Signs and digits mean more to a parser than one letter or another.
char PickCharacter(Edit& edit) {
  constexpr absl::string_view kSigns =
      "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \n\t0123456789";
  const uint64_t bits = edit.random.Next();
  if ((bits & 1) != 0) return edit.random.Pick(kSigns);
  return static_cast<char>(((bits & 2) != 0 ? 'a' : 'A') + (bits >> 8) % 26);
}

// A statement runs up to and including a semicolon or a line end.
Range StatementAround(absl::string_view text, size_t at) {
  Range statement =
      RunAround(text, at, [](char c) { return !EndsStatement(c); });
  statement.end = std::min(text.size(), statement.end + 1);
  return statement;
}

}  // namespace

bool SetCharacter(Edit& edit) {
  edit.data[edit.Position(edit.size - 1)] = PickCharacter(edit);
  return true;
}

bool InsertCharacter(Edit& edit) {
  const size_t at = edit.Position(edit.size);
  const char c = PickCharacter(edit);
  return edit.Replace(at, 0, {&c, 1});
}

bool ReplaceWord(Edit& edit) {
  const Range word =
      NextRun(edit.text(), edit.Position(edit.size - 1), IsWordByte);
  return word.size() > 0 && Put(edit, word, PickWord(edit));
}

// One built-in for another, in a call that is known to get through.
bool SwapKeyword(Edit& edit) {
  const Range word =
      NextRun(edit.text(), edit.Position(edit.size - 1), IsWordByte);
  Dictionary::Token* const sibling =
      edit.sources.dictionary.PickSibling(word.In(edit.text()), edit.random);
  if (sibling == nullptr) return false;
  edit.token = sibling;
  return Put(edit, word, sibling->bytes);
}

// Everywhere, so that uses keep their definition, and closing tags their
// opening ones.
bool RenameWord(Edit& edit) {
  const absl::string_view text = edit.text();
  const Range range = NextRun(text, edit.Position(edit.size - 1), IsWordByte);
  const absl::string_view name = range.In(text);
  if (!IsName(name)) return false;
  const absl::string_view near = text.substr(0, range.end + kReach);
  absl::InlinedVector<size_t, 16> uses;
  for (size_t at = near.find(name, range.begin - std::min(range.begin, kReach));
       at != absl::string_view::npos; at = near.find(name, at + name.size())) {
    if (RunAround(text, at, IsWordByte).size() == name.size())
      uses.push_back(at);
  }
  if (uses.size() < 2) return false;
  Snippet word;
  word << PickWord(edit);
  if (word.text().empty() || edit.size + uses.size() * word.text().size() >
                                 edit.limit + uses.size() * name.size())
    return false;
  for (size_t i = uses.size(); i-- > 0;)
    edit.Replace(uses[i], name.size(), word.text());
  return true;
}

bool InsertWord(Edit& edit) {
  const size_t at = Boundary(edit.text(), edit.Position(edit.size));
  Snippet snippet;
  snippet << PickWord(edit);
  if (edit.random.OneIn(4)) snippet << ' ' << PickWord(edit);
  if (edit.random.OneIn(4)) snippet << PickCharacter(edit);
  return Put(edit, {at, at}, snippet.text());
}

bool ChangeNumber(Edit& edit) {
  constexpr absl::string_view kOddNumbers[] = {"0.0",
                                               "0.5",
                                               "-0",
                                               "1.",
                                               ".1",
                                               "1e9",
                                               "1e-9",
                                               "1e308",
                                               "1e-324",
                                               "1e999",
                                               "0x0",
                                               "0x7f",
                                               "0xFFFFFFFF",
                                               "010",
                                               "18446744073709551616",
                                               "9223372036854775808",
                                               "0.30000000000000004"};
  const size_t at = edit.Position(edit.size - 1);
  Range range = NextRun(edit.text(), at, IsDigitByte);
  if (range.size() == 0 || edit.random.OneIn(8)) {
    range = NextRun(edit.text(), at, IsWordByte);
  }
  if (edit.random.OneIn(8)) {
    return Put(edit, range, edit.random.Pick(kOddNumbers));
  }
  uint64_t value = 0;
  const absl::string_view old_digits = range.In(edit.text());
  std::from_chars(old_digits.begin(), old_digits.end(), value);
  const uint64_t bits = edit.random.Next();
  const uint64_t power = uint64_t{1} << (bits >> 8 & 63);
  const uint64_t edge = uint64_t{1} << ((8 << (bits >> 8 & 3)) - 1);
  const uint64_t choices[] = {value + 1,       value - 1,
                              value * 2,       value / 2,
                              -value,          bits >> 16 & 3,
                              bits >> 16 & 15, bits >> 16 & 127,
                              power,           power - 1,
                              edge - 1,        -edge,
                              2 * edge - 1,    (bits >> 16) % power,
                              value * 10,      value + (bits >> 16 & 31)};
  char digits[24];
  const char* end = std::to_chars(digits, std::end(digits),
                                  static_cast<int64_t>(choices[bits & 15]))
                        .ptr;
  return edit.Replace(range.begin, range.size(),
                      {digits, static_cast<size_t>(end - digits)});
}

bool ErasePhrase(Edit& edit) {
  Range phrase = OwnPhrase(edit);
  if (phrase.end < edit.size && edit.data[phrase.end] == ' ') ++phrase.end;
  return phrase.size() > 0 && edit.Resize(phrase.begin, phrase.size(), 0);
}

bool InsertPhrase(Edit& edit) {
  const size_t at = Boundary(edit.text(), edit.Position(edit.size));
  return Put(edit, {at, at}, BorrowPhrase(edit, at));
}

bool ReplacePhrase(Edit& edit) {
  const Range phrase = OwnPhrase(edit);
  return Put(edit, phrase, BorrowPhrase(edit, phrase.begin));
}

// Puts a phrase in brackets or quotes, makes it the argument of a call, or
// makes it a list of itself.
bool WrapPhrase(Edit& edit) {
  constexpr absl::string_view kPairs[] = {"()", "()", "[]",  "{}",
                                          "<>", "''", "\"\""};
  const Range range = OwnPhrase(edit);
  const absl::string_view phrase = range.In(edit.text());
  Snippet snippet;
  switch (edit.random.Below(4)) {
    case 0: {
      const absl::string_view pair = edit.random.Pick(kPairs);
      const size_t depth = edit.random.OneIn(8) ? edit.Length(kReach) : 1;
      for (size_t i = 0; i < depth; ++i) snippet << pair[0];
      snippet << phrase;
      for (size_t i = 0; i < depth; ++i) snippet << pair[1];
      break;
    }
    case 1: {
      const char separator = edit.random.OneIn(2) ? ',' : PickCharacter(edit);
      snippet << phrase;
      for (size_t i = edit.random.OneIn(4) ? edit.Length(16) : 1; i > 0; --i) {
        snippet << separator << phrase;
      }
      break;
    }
    default:
      snippet << PickWord(edit) << '(' << phrase;
      while (edit.random.OneIn(3)) snippet << ',' << PickWord(edit);
      snippet << ')';
  }
  return Put(edit, range, snippet.text());
}

bool SpliceStatement(Edit& edit) {
  Range place = StatementAround(edit.text(), edit.Position(edit.size - 1));
  const absl::string_view source = TextSource(edit);
  Range borrowed = StatementAround(source, edit.random.Below(source.size()));
  while (borrowed.end < source.size() && borrowed.size() < kReach &&
         edit.random.OneIn(3)) {
    borrowed.end = StatementAround(source, borrowed.end).end;
  }
  switch (edit.random.Below(6)) {
    case 0:
      return edit.Resize(place.begin, place.size(), 0);
    case 1:
      break;
    case 2:
    case 3:
      place.end = place.begin;
      break;
    default:
      place.begin = place.end;
  }
  Snippet snippet;
  if (place.begin > 0 && !EndsStatement(edit.text()[place.begin - 1])) {
    snippet << (edit.random.OneIn(2) ? ';' : '\n');
  }
  snippet << borrowed.In(source);
  if (place.end < edit.size && !EndsStatement(snippet.text().back())) {
    snippet << (edit.random.OneIn(2) ? ';' : '\n');
  }
  return edit.Replace(place.begin, place.size(), snippet.text());
}

}  // namespace cerebro::edits
