// Fuzzes the parser that the variable PARSER names. Whatever one accepts must
// also survive being written and read again.

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "analyzer/lines/rust_names.h"
#include "analyzer/lines/source_text.h"
#include "analyzer/model/profile.h"
#include "engine/aim/diff.h"
#include "engine/corpus/merge_control_file.h"
#include "engine/detect/growth/pattern.h"
#include "engine/flags/flags.h"
#include "engine/gtest/command_line.h"
#include "engine/gtest/data/signature.h"
#include "engine/gtest/values/canonical.h"
#include "engine/gtest/values/language.h"
#include "engine/gtest/values/names.h"
#include "engine/gtest/values/unicode.h"
#include "engine/language/gaps.h"
#include "engine/language/sentence.h"
#include "engine/mutate/dictionary.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/report/signature_reader.h"
#include "engine/solve/extrapolation.h"
#include "engine/solve/indirect_operands.h"
#include "engine/structure/envelope.h"
#include "engine/structure/length_finder.h"
#include "engine/tree/snippets.h"
#include "tools/ci/seed_archive.h"

namespace cerebro {
namespace {

void Require(bool condition) {
  if (!condition) abort();
}

void FuzzFlags(absl::string_view text) {
  const auto parsed = ParseFlags(absl::StrSplit(text, ' '));
  if (!parsed.ok()) {
    return Require(absl::StartsWith(parsed.status().message(), "-"));
  }
  Require(parsed->options.max_len >= 0 && parsed->options.score_factor > 0);
  for (const std::string& note : parsed->notes) {
    Require(!absl::StrContains(note, '\n'));
  }
}

void FuzzDictionary(absl::string_view text) {
  const DictionaryFile dictionary = ParseDictionary(text);
  Require(dictionary.problems.empty() == (dictionary.bad_lines == 0));
  for (const std::string& problem : dictionary.problems)
    Require(absl::StartsWith(problem, "error in line "));
  std::string written;
  for (const std::string& entry : dictionary.entries) {
    written += FormatDictionaryEntry(entry) + "\n";
  }
  const DictionaryFile again = ParseDictionary(written);
  Require(again.bad_lines == 0 && again.entries == dictionary.entries);
}

void FuzzSignature(absl::string_view text) {
  for (const Ending ending : {Ending::kSanitizerReport, Ending::kDeadlySignal,
                              Ending::kTimeout, Ending::kLeak}) {
    Outcome outcome;
    outcome.ending = ending;
    outcome.detail = SIGABRT;
    outcome.site_pc = 2;
    outcome.overflow = Overflow::kAtEnd;
    const FailureText parts = SplitFailure(outcome, text);
    Require(absl::EndsWith(
        text, absl::StrCat(parts.message, parts.head, parts.body)));
    const BugSignature signature = SignatureOf(outcome, parts, {});
    Require(signature.IsSameSite(signature));
  }
}

void FuzzControlFile(absl::string_view text) {
  constexpr uint64_t kStamp = 7;
  const auto files = ParseControlFile(text, kStamp);
  if (!files.ok()) return;
  std::string written = FormatControlHeader(*files, 0);
  for (size_t i = 0; i < files->size(); ++i) {
    if ((*files)[i].state == MergeFile::State::kNotRun) continue;
    written += FormatControlEntry(i, (*files)[i], kStamp);
  }
  const auto again = ParseControlFile(written, kStamp);
  Require(again.ok() && again->size() == files->size());
  for (size_t i = 0; i < files->size(); ++i) {
    Require((*again)[i].state == (*files)[i].state &&
            (*again)[i].features == (*files)[i].features);
  }
}

// Every number is taken for a length: raising it loses all, and inserting none.
void FuzzStructure(absl::string_view text) {
  static StreamCodec codec;
  Parent input = {std::string(text.substr(0, 64)), 0, {}};
  LengthFinder().Find(input, {1, {}, {}}, [&](absl::Span<const Patch> patches) {
    std::string bytes = input.bytes;
    Layout layout = input.layout;
    layout.Follow(ApplyPatches(patches, bytes), bytes);
    return patches.size() == 1 ? 1 : 0;
  });
  for (const Stream& stream : codec.Find(input.bytes, /*finds_raw=*/true)) {
    const std::optional<Envelope> envelope =
        Envelope::Open(input, stream, codec);
    Require(envelope.has_value());
    Parent sealed;
    if (envelope) envelope->Seal(text, text.size() % 2 == 0, 100, sealed);
    sealed.layout.Prune(sealed.bytes);
  }
}

void FuzzOperands(absl::string_view text) {
  Dictionary().AddScanFormat(text);
  std::vector<std::string> parts = absl::StrSplit(text, '|');
  parts.resize(3);
  const std::string& operand = parts[0];
  const auto apply = [&](const std::vector<Patch>& patches) {
    for (const Patch& patch : patches)
      Require(patch.position + patch.old_size <= parts[2].size());
  };
  apply(Extrapolate(parts[1], parts[2], static_cast<double>(operand.size()) - 2,
                    100));
  parts[1].resize(parts[2].size());
  IndirectOperands operands(parts[1], parts[2]);
  apply(operands.Widened(operand, text));
  apply(operands.Shifted(std::string(operand.size(), 0), operand, text));
  apply(operands.Shifted(0, operand.size(), text.size(), 4));
}

void FuzzSeedArchive(absl::string_view text) {
  ci::ForEachZipped(text, [](absl::string_view seed) {
    static_cast<void>(std::string(seed));
    return absl::OkStatus();
  }).IgnoreError();
}

void FuzzDiff(absl::string_view text) {
  for (const ChangedFile& file :
       ParseDiff(text).value_or(std::vector<ChangedFile>())) {
    SourceText source;
    for (const auto& [number, line] : file.lines) {
      Require(number > 0 && !absl::StrContains(line.text, '\n'));
      source.Add(number, line.text);
    }
    for (const auto& [number, line] : file.lines) {
      source.NameDefinedAt(number);
      source.Continues(number);
      const auto [first, last] = source.BranchAround(number);
      Require(first == 0 || (first < number && number < last));
    }
  }
}

void FuzzPattern(absl::string_view text) {
  const auto pattern = gtest::ParsePattern(text.substr(0, 40));
  if (!pattern.ok()) return;
  const auto language = gtest::Language::Of(*pattern);
  if (!language.ok() || language->shortest() > 100) return;
  Random random(text.size());
  const std::string sample = language->Sample(text, 3, 100, random);
  Require(language->Fit(sample, 0, 100) == sample);
  const std::string fitted = language->Fit(text, 3, 100);
  Require(gtest::IsUtf8(fitted) && fitted.size() <= 100 &&
          language->Fit(fitted, 0, SIZE_MAX) == fitted);
}

void FuzzTestSignature(absl::string_view text) {
  gtest::ParseCommandLine(absl::StrSplit(text, ' '));
  gtest::Tidy(text);
  const auto signature = gtest::Signature::Parse(text);
  if (!signature.ok()) return;
  const auto again = gtest::Signature::Parse(signature->Format());
  Require(again.ok() && *again == *signature && again->StillHolds(*signature));
}

void FuzzCalls(absl::string_view text) {
  using gtest::Shape;
  using gtest::Type;
  const Type number = {
      {.kind = Shape::kInteger, .width = 2, .is_signed = true}};
  const Type real = {{.kind = Shape::kFloat, .width = 8}};
  const Type word = {{.kind = Shape::kText}};
  const Type reals = {.shape = {.kind = Shape::kList}, .parts = {&real}};
  const Type put = {.shape = {.style = Shape::kCall, .label = "Put"},
                    .parts = {&number, &word, &reals}};
  const Type clear = {{.style = Shape::kCall, .label = "Clear"}};
  const Type call = {.shape = {.kind = Shape::kChoice},
                     .parts = {&clear, &put}};
  const Type calls = {.shape = {.kind = Shape::kList}, .parts = {&call}};
  const Type sequence = {.shape = {}, .parts = {&calls, &clear}};
  const std::optional<gtest::Value> value = gtest::ParseCalls(sequence, text);
  if (!value) return;
  Require(gtest::IsWithin(sequence, *value) &&
          gtest::ParseCalls(sequence, gtest::Canonical(sequence, *value)) ==
              value);
}

void FuzzTrailer(absl::string_view text) {
  const std::optional<Trailer> trailer = Trailer::Parse(TrailerOf(text));
  if (!trailer) return;
  Require(Trailer::Parse(trailer->Text()) == trailer);
  if (const auto found = Pattern::Of(BodyOf(text), *trailer))
    Require(found->first.Expand(found->second) == BodyOf(text));
}

void FuzzSnippets(absl::string_view text) {
  for (const Snippet& it : FindLiterals(text))
    Require(it.offset + it.bytes.size() <= text.size());
  for (const Snippet& it : FindBlocks(text))
    Require(absl::StrContains(text.substr(it.offset), it.bytes));
}

void FuzzTokens(absl::string_view text) {
  constexpr size_t kMost = 40;
  Sentence sentence;
  for (const absl::string_view token : Tokenize(text, kMost)) {
    Require(!token.empty() && token.end() <= text.begin() + kMost);
    sentence.Push(token, KindOf(token));
    Require(sentence.token(sentence.size() - 1) == token &&
            sentence.Closer().size() <= 1);
  }
  size_t end = 0;
  for (const Gap& gap : FindGaps(text, Dictionary())) {
    Require(gap.begin >= end && gap.size > 0);
    end = gap.begin + gap.size;
  }
  Require(end <= text.size());
}

void FuzzProfile(absl::string_view text) {
  const auto profile = ParseProfile(text);
  if (!profile.ok()) return;
  const auto again = ParseProfile(FormatProfile(*profile));
  Require(again.ok() && again->functions.size() == profile->functions.size());
}

}  // namespace
}  // namespace cerebro

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const parser = getenv("PARSER");
  const absl::string_view name = parser != nullptr ? parser : "flags";
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  if (name == "flags") cerebro::FuzzFlags(text);
  if (name == "dictionary") cerebro::FuzzDictionary(text);
  if (name == "control") cerebro::FuzzControlFile(text);
  if (name == "diff") cerebro::FuzzDiff(text);
  if (name == "pattern") cerebro::FuzzPattern(text);
  if (name == "test") cerebro::FuzzTestSignature(text);
  if (name == "calls") cerebro::FuzzCalls(text);
  if (name == "profile") cerebro::FuzzProfile(text);
  if (name == "structure") cerebro::FuzzStructure(text);
  if (name == "operands") cerebro::FuzzOperands(text);
  if (name == "trailer") cerebro::FuzzTrailer(text);
  if (name == "snippets") cerebro::FuzzSnippets(text);
  if (name == "tokens") cerebro::FuzzTokens(text);
  if (name == "archive") cerebro::FuzzSeedArchive(text);
  if (name == "rust") cerebro::RustPath(text);
  if (name == "signature") cerebro::FuzzSignature(text);
  return 0;
}
