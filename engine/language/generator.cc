#include "engine/language/generator.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/characters.h"

namespace cerebro {
namespace {

constexpr size_t kMaxPrefixBytes = 320;
constexpr size_t kMaxClosingTokens = 12;
constexpr size_t kMaxTokensReplaced = 16;
constexpr size_t kTries = 6;
constexpr size_t kMaxKeywordsTried = 256;
constexpr int64_t kMissesUntilLines = 256;
constexpr absl::string_view kNumbers[] = {"0", "1", "2", "3", "1.5", "100"};

}  // namespace

bool Generator::IsWhole() const {
  return (sentence_.last() == ";" ||
          (sentence_.last() == "\n" &&
           semicolon_misses_ >= kMissesUntilLines)) &&
         sentence_.Closer().empty();
}

// A name is one that the program knows, or one of few, so that uses meet their
// definitions.
std::string Generator::Instance(Kind kind) {
  if (kind == kLiterals[0]) return std::string(random_.Pick(kNumbers));
  if (kind != kName) return std::string(kind);
  if (random_.OneIn(4) != (sentence_.last() == ".")) {
    const Dictionary::Token* token = dictionary_.Pick(random_);
    ends_in_built_in_ = token != nullptr && IsName(token->bytes) &&
                        dictionary_.Keyword(token->bytes).empty();
    if (ends_in_built_in_) return token->bytes;
  }
  for (size_t i = 0; i < std::min(sentence_.size(), kTries); ++i) {
    const size_t index = random_.Below(sentence_.size());
    if (sentence_.kind(index) == kName)
      return std::string(sentence_.token(index));
  }
  return random_.OneIn(4) ? "b" : "a";
}

bool Generator::Push(Kind kind) {
  if (kind.empty()) return false;
  const size_t index = sentence_.size();
  ends_in_built_in_ = false;
  sentence_.Push(Instance(kind), kind);
  const bool fits = follow_sets_.Has(sentence_, index)
                        ? acceptance_.Accepts(sentence_.text())
                        : acceptance_.AcceptsStrictly(sentence_.text());
  if (kind == ";") semicolon_misses_ = fits ? INT64_MIN : semicolon_misses_ + 1;
  ends_in_built_in_ &= fits;
  // A parser that looks ahead objects to a token only when it has the next.
  if (fits && index > 0) follow_sets_.Add(sentence_, index - 1);
  sentence_.Truncate(index + fits);
  return fits;
}

bool Generator::PushAny() {
  const auto& keywords = dictionary_.keywords();
  for (size_t i = 0; i < kTries; ++i) {
    const size_t way = random_.Below(12);
    if (Push(way < 6 && !keywords.empty() ? random_.Pick(keywords)->bytes
             : way < 9                    ? random_.Pick(kDelimiters)
             : way < 11                   ? random_.Pick(kOperators)
                                          : random_.Pick(kLiterals)))
      return true;
  }
  return false;
}

bool Generator::PushKnown() {
  for (size_t i = 0; i < kTries; ++i) {
    if (Push(follow_sets_.Draw(sentence_, random_))) return true;
  }
  return false;
}

bool Generator::PushFirstThatFits() {
  if (Push(kName) || Push(kLiterals[0])) return true;
  for (const Kind kind : kDelimiters) {
    if (kind != "\n" && Push(kind)) return true;
  }
  // Most such places are dead ends, and few want one certain keyword.
  uint64_t& misses = dead_ends_[sentence_.last()];
  if (!random_.OneIn(1 + misses * misses)) return false;
  const auto& keywords = dictionary_.keywords();
  const size_t first = random_.Below(keywords.size());
  for (size_t i = 0; i < std::min(keywords.size(), kMaxKeywordsTried); ++i) {
    if (!Push(keywords[(first + i) % keywords.size()]->bytes)) continue;
    misses /= 2;
    return true;
  }
  ++misses;
  return false;
}

bool Generator::Extend() {
  const bool is_new_context = follow_sets_.Draw(sentence_, random_).empty();
  return (ends_in_built_in_ && Push("(")) || (random_.OneIn(4) && PushAny()) ||
         PushKnown() ||
         ((is_new_context || random_.OneIn(3)) && PushFirstThatFits());
}

bool Generator::Close() {
  if (ends_in_built_in_) return Extend();
  const Kind closer = sentence_.Closer();
  const bool may_end = (closer.empty() || closer == "}") &&
                       sentence_.last() != ";" && sentence_.last() != "\n";
  return Push(closer) ||
         (may_end && (Push(";") || (semicolon_misses_ >= kMissesUntilLines &&
                                    Push("\n")))) ||
         Push(random_.OneIn(3) ? kName : random_.Pick(kLiterals)) ||
         Push(kName) || Extend();
}

void Generator::Read(const std::vector<absl::string_view>& tokens,
                     size_t count) {
  sentence_ = {};
  ends_in_built_in_ = false;
  for (size_t i = 0; i < count; ++i) {
    const Kind keyword = dictionary_.Keyword(tokens[i]);
    sentence_.Push(tokens[i], keyword.empty() ? KindOf(tokens[i]) : keyword,
                   i > 0 && tokens[i - 1].end() != tokens[i].begin());
  }
  size_t good = 0;
  for (size_t bad = count + 1, next = count; good + 1 < bad;
       next = (good + bad) / 2)
    (acceptance_.AcceptsStrictly(sentence_.Prefix(next)) ? good : bad) = next;
  sentence_.Truncate(good);
  for (size_t i = 0; i + 1 < good; ++i) follow_sets_.Add(sentence_, i);
}

void Generator::Vary(absl::string_view seed, Try try_input) {
  const std::vector<absl::string_view> tokens = Tokenize(seed, kMaxPrefixBytes);
  Read(tokens, random_.OneIn(16)  ? 0
               : random_.OneIn(3) ? tokens.size()
                                  : random_.Between(0, tokens.size()));
  const size_t cut = sentence_.size();
  size_t grown = cut + random_.Between(1, size_t{2} << random_.Below(4));
  while (sentence_.size() < grown + kMaxClosingTokens &&
         (sentence_.size() < grown ? Extend() : Close())) {
    const std::string& text = sentence_.text();
    for (size_t i = cut; i + 1 < tokens.size() && i < cut + kMaxTokensReplaced;
         ++i) {
      if (tokens[i] != sentence_.last() &&
          KindOf(tokens[i]) != sentence_.last())
        continue;
      try_input(absl::StrCat(text, seed.substr(tokens[i].end() - seed.begin())),
                text.size());
      if (random_.OneIn(2)) break;
    }
    if (sentence_.size() < grown || !IsWhole()) continue;
    try_input(text, text.size() - 1);
    // The next statement can use what this one has defined.
    if (text.size() > kMaxPrefixBytes || random_.OneIn(2)) return;
    grown = sentence_.size() + random_.Between(2, kMaxClosingTokens);
  }
}

}  // namespace cerebro
