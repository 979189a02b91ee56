#include "engine/aim/diff.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

constexpr absl::string_view kNoFile = "/dev/null";
constexpr uint32_t kMaxLineNumber = 100000000;
constexpr size_t kMaxPatchesOfFile = 1000;

struct Side {
  uint32_t line = 0;  // The next.
  uint32_t left = 1;
};

// "-12,3" or "-12". An empty side names the line before it.
bool ParseSide(absl::string_view text, absl::string_view sign, Side& side) {
  if (!absl::ConsumePrefix(&text, sign)) return false;
  const size_t comma = text.find(',');
  if (!absl::SimpleAtoi(text.substr(0, comma), &side.line) ||
      (comma != text.npos &&
       !absl::SimpleAtoi(text.substr(comma + 1), &side.left)) ||
      std::max(side.line, side.left) > kMaxLineNumber)
    return false;
  side.line += side.left == 0;
  return side.line > 0;
}

size_t FindDate(absl::string_view text) {
  constexpr absl::string_view kForm = " 0000-00-00 00:00";
  return std::search(text.begin(), text.end(), kForm.begin(), kForm.end(),
                     [](char c, char form) {
                       return form == '0' ? absl::ascii_isdigit(c) : c == form;
                     }) -
         text.begin();
}

// Behind a name there may be a date, mostly after a tab.
std::string ParseName(absl::string_view text) {
  std::string name;
  if (const size_t quote = text.rfind('"');
      absl::StartsWith(text, "\"") && quote > 0 &&
      absl::CUnescape(text.substr(1, quote - 1), &name))
    return name;
  return std::string(absl::StripTrailingAsciiWhitespace(
      text.substr(0, std::min(text.find('\t'), FindDate(text)))));
}

std::string WithoutPrefix(const std::string& name) {
  return name.substr(name.find('/') + 1);
}

// The whole components that both end in.
std::string CommonEnd(const std::string& a, const std::string& b) {
  if (a == b) return a;
  const std::string x = "/" + a;
  const std::string y = "/" + b;
  const size_t size =
      std::mismatch(x.rbegin(), x.rend(), y.rbegin(), y.rend()).first -
      x.rbegin();
  const size_t slash = x.find('/', x.size() - size);
  return slash != std::string::npos ? x.substr(slash + 1) : "";
}

std::string WithoutColours(absl::string_view text) {
  std::string plain;
  for (absl::string_view part : absl::StrSplit(text, "\x1B[")) {
    const size_t end = part.find_first_not_of("0123456789;");
    const bool is_colour =
        part.data() != text.data() && end != part.npos && part[end] == 'm';
    absl::StrAppend(&plain, part.substr(is_colour ? end + 1 : 0));
  }
  return plain;
}

// Applies one patch of a file to what earlier ones have shown of it.
class Patcher {
 public:
  explicit Patcher(ChangedFile& file)
      : file_(file),
        lines_(std::exchange(file.lines, {})),
        removals_(std::exchange(file.removals, {})) {}

  // Moves over the old lines before `old_line`, which are `shift` further now.
  void Skip(uint32_t old_line, int64_t shift) {
    Move(lines_, file_.lines, old_line, shift);
    Move(removals_, file_.removals, old_line, shift);
  }
  void Keep(uint32_t old_line, uint32_t line, absl::string_view text) {
    Skip(old_line + 1, int64_t{line} - old_line);
    file_.lines[line].text = std::string(text);
  }
  void Add(uint32_t line, absl::string_view text) {
    file_.lines[line] = {std::string(text), true};
  }
  void Remove(uint32_t old_line, uint32_t line, absl::string_view text) {
    Move(removals_, file_.removals, old_line + 1, int64_t{line} - old_line);
    const auto earlier = lines_.extract(old_line);
    if (!earlier || !earlier.mapped().is_added)
      absl::StrAppend(&file_.removals[line], text, "\n");
  }

 private:
  template <typename Map>
  static void Move(Map& from, Map& to, uint32_t end, int64_t shift) {
    while (!from.empty() && from.begin()->first < end) {
      auto node = from.extract(from.begin());
      node.key() = std::clamp<int64_t>(node.key() + shift, 1, kMaxLineNumber);
      to.insert(std::move(node));
    }
  }

  ChangedFile& file_;
  std::map<uint32_t, ChangedFile::Line> lines_;
  std::map<uint32_t, std::string> removals_;
};

class Parser {
 public:
  Parser(absl::string_view text, std::vector<std::string>& unread)
      : unread_(unread),
        lines_(
            absl::StrSplit(text, absl::StrContains(text, '\n') ? '\n' : '\r')) {
    for (absl::string_view& line : lines_) {
      while (absl::ConsumeSuffix(&line, "\r")) {
      }
    }
    if (lines_.back().empty()) lines_.pop_back();
  }

  absl::StatusOr<std::vector<ChangedFile>> Parse() {
    bool is_blank = true;
    for (; at_ < lines_.size(); ++at_) {
      is_blank &= absl::StripAsciiWhitespace(lines_[at_]).empty();
      CEREBRO_RETURN_IF_ERROR(ReadHeader());
    }
    NoteUnreadFile();
    if (!is_blank && !has_header_) {
      return absl::InvalidArgumentError(
          "it is not a unified diff; write one with git diff or diff -u");
    }
    std::vector<ChangedFile> files;
    for (auto& [path, entry] : files_) {
      entry.file.path = path;
      if (!entry.file.names.empty()) files.push_back(std::move(entry.file));
    }
    return files;
  }

 private:
  struct Entry {
    ChangedFile file;
    size_t patches = 0;
  };

  absl::Status Problem(absl::string_view text) const {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", std::min(at_ + 1, lines_.size()), ": ", text));
  }
  bool Starts(size_t line, absl::string_view start) const {
    return line < lines_.size() && absl::StartsWith(lines_[line], start);
  }
  size_t NextFilled(size_t line) const {
    do {
      ++line;
    } while (line < lines_.size() && lines_[line].empty());
    return line;
  }

  // For a header of git's that no hunk has followed.
  void NoteUnreadFile() {
    if (git_names_.empty()) return;
    const std::string second(git_names_.substr(git_names_.size() / 2 + 1));
    unread_.push_back(!moved_to_.empty() ? moved_to_ : WithoutPrefix(second));
  }

  absl::Status ReadHeader() {
    absl::string_view line = lines_[at_];
    // The mark of each file that was put behind another.
    absl::ConsumePrefix(&line, "\xEF\xBB\xBF");
    if (absl::ConsumePrefix(&line, "diff --git ")) {
      NoteUnreadFile();
      git_names_ = line;
      is_text_file_ = true;
      moved_from_.clear();
      moved_to_.clear();
      has_header_ = true;
    } else if (absl::StartsWith(line, "diff --cc ") ||
               absl::StartsWith(line, "diff --combined ")) {
      return Problem(
          "this is the diff of a merge; compare with one parent, as in git "
          "diff HEAD^");
    } else if (absl::StartsWith(line, "Binary files ") ||
               absl::StartsWith(line, "Only in ")) {
      has_header_ = true;
      if (git_names_.empty()) unread_.emplace_back(line);
    } else if (absl::StartsWith(line, "Submodule ") &&
               absl::StrContains(line, "..")) {
      has_header_ = true;
      // After a colon its own diff follows.
      if (!absl::EndsWith(line, ":")) unread_.emplace_back(line);
    } else if (!git_names_.empty() && (absl::EndsWith(line, " 120000") ||
                                       absl::EndsWith(line, " 160000"))) {
      is_text_file_ = false;  // By its mode, a link or a submodule.
    } else if (absl::ConsumePrefix(&line, "rename from ")) {
      moved_from_ = ParseName(line);
    } else if (absl::ConsumePrefix(&line, "rename to ") ||
               absl::ConsumePrefix(&line, "copy to ")) {
      if (!git_names_.empty()) Rename(ParseName(line));
    } else if (absl::ConsumePrefix(&line, "--- ") && Starts(at_ + 1, "+++ ") &&
               (Starts(NextFilled(at_ + 1), "@@") || !git_names_.empty())) {
      has_header_ = true;
      return ReadFile(ParseName(line), ParseName(lines_[++at_].substr(4)));
    } else if (absl::StartsWith(line, "@@ -") && has_header_) {
      return Problem(
          "this hunk belongs to no file, or the one before it has more lines "
          "than it says; write the diff again");
    }
    return absl::OkStatus();
  }

  void Rename(std::string path) {
    moved_to_ = std::move(path);
    auto node = files_.extract(moved_from_);
    if (!node) return;
    node.mapped().file.names = {node.key() = moved_to_};
    files_.insert(std::move(node));
  }

  std::string PathOf(const std::string& before,
                     const std::string& after) const {
    if (!moved_to_.empty()) return moved_to_;
    if (before != kNoFile && after != kNoFile) {
      const std::string common = CommonEnd(before, after);
      return common.empty() ? after : common;
    }
    const std::string& name = after != kNoFile ? after : before;
    const size_t half = git_names_.size() / 2;
    const bool has_prefix =
        git_names_.empty()
            ? absl::StartsWith(name, "a/") || absl::StartsWith(name, "b/")
            : git_names_.substr(0, half) != git_names_.substr(half + 1);
    return has_prefix ? WithoutPrefix(name) : name;
  }

  absl::Status ReadFile(const std::string& before, const std::string& after) {
    const std::string path = NormalPath(PathOf(before, after));
    Entry& entry = files_[path];
    if (++entry.patches > kMaxPatchesOfFile) {
      return Problem(absl::StrCat("a file is patched over ", kMaxPatchesOfFile,
                                  " times; pass one diff of the whole range"));
    }
    entry.file.names = {NormalPath(after)};
    if (before != kNoFile && git_names_.empty())
      entry.file.names.push_back(NormalPath(before));
    git_names_ = "";
    moved_to_.clear();
    Patcher patcher(entry.file);
    int64_t shift = 0;
    if (!Starts(NextFilled(at_), "@@")) return Problem("the diff is cut off");
    while (Starts(NextFilled(at_), "@@")) {
      at_ = NextFilled(at_);
      CEREBRO_RETURN_IF_ERROR(ReadHunk(patcher, shift));
    }
    patcher.Skip(UINT32_MAX, shift);
    if (!std::exchange(is_text_file_, true) || after == kNoFile) {
      entry.file = {};
      unread_.push_back(path);
    }
    return absl::OkStatus();
  }

  // `shift` is how far the lines have moved, before the hunk and then after it.
  absl::Status ReadHunk(Patcher& patcher, int64_t& shift) {
    const std::vector<absl::string_view> words =
        absl::StrSplit(lines_[at_], absl::MaxSplits(' ', 4));
    Side old;
    Side now;
    if (words.size() < 4 || !ParseSide(words[1], "-", old) ||
        !ParseSide(words[2], "+", now))
      return Problem("expected a line like '@@ -12,3 +12,4 @@'");
    patcher.Skip(old.line, shift);
    shift = int64_t{now.line} + now.left - old.line - old.left;
    while (old.left + now.left > 0 || Starts(at_ + 1, "\\")) {
      // Editors drop the blank lines at the end, and the space of an empty one.
      if (at_ + 1 == lines_.size() && old.left == now.left && old.left <= 3 &&
          has_changed_)
        break;
      if (++at_ == lines_.size()) return Problem("the diff is cut off");
      const absl::string_view line = lines_[at_];
      const char kind = line.empty() ? ' ' : line[0];
      const absl::string_view text = line.substr(!line.empty());
      if (kind == '\\') continue;  // No newline at the end of the file.
      if (!absl::StrContains(" +-", kind) || (kind != '+' && old.left == 0) ||
          (kind != '-' && now.left == 0)) {
        return Problem(
            "the hunk does not have the lines that it says; write the diff "
            "again");
      }
      if (kind == ' ') patcher.Keep(old.line, now.line, text);
      if (kind == '+') patcher.Add(now.line, text);
      if (kind == '-') patcher.Remove(old.line, now.line, text);
      if (kind != '+') old = {old.line + 1, old.left - 1};
      if (kind != '-') now = {now.line + 1, now.left - 1};
      has_changed_ |= kind != ' ';
    }
    has_changed_ = false;
    return absl::OkStatus();
  }

  std::vector<std::string>& unread_;
  std::vector<absl::string_view> lines_;
  size_t at_ = 0;
  bool has_header_ = false;
  bool has_changed_ = false;  // The hunk in hand has added or removed a line.
  // From git's lines ahead of the file in hand.
  absl::string_view git_names_;
  bool is_text_file_ = true;
  std::string moved_from_;
  std::string moved_to_;
  std::map<std::string, Entry> files_;
};

}  // namespace

absl::StatusOr<std::vector<ChangedFile>> ParseDiff(
    absl::string_view content, std::vector<std::string>* unread) {
  std::string text = DecodeText(content);
  if (absl::StartsWith(text, "\x1B[") || absl::StrContains(text, "\n\x1B["))
    text = WithoutColours(text);
  if (text.empty()) return std::vector<ChangedFile>();
  std::vector<std::string> ignored;
  return Parser(text, unread != nullptr ? *unread : ignored).Parse();
}

}  // namespace cerebro
