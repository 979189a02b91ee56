#include "engine/gtest/run/argument_format.h"

#include "engine/base/text.h"
#include "engine/driver/worker_main.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/search/editor.h"
#include "engine/gtest/search/proposer.h"
#include "engine/gtest/search/sampler.h"
#include "engine/gtest/values/encoding.h"

namespace cerebro::gtest {
namespace {

// New values are many of the mutants while the corpus has fewer seeds than
// this, as coverage then says little. After so many mutants they have had their
// turn.
constexpr size_t kSeedsThatGuide = 24;
constexpr uint64_t kEarlyMutants = 20000;
constexpr size_t kLaterRarity = 16;

// The flatter the values, the better edits of their bytes do.
size_t MutantsPerEdit(const Type& arguments) {
  if (arguments.parts.size() == 1 && arguments.parts[0]->is_text())
    return arguments.parts[0]->language != nullptr ? 8 : 32;
  return AnyPart(arguments,
                 [](const Type& it) { return it.is_list() || it.is_choice(); })
             ? 2
             : 4;
}

class ArgumentFormat final : public InputFormat {
 public:
  explicit ArgumentFormat(Subject& subject)
      : subject_(subject),
        type_(subject.arguments()),
        has_pools_(
            AnyPart(type_, [](const Type& part) { return part.is_pool(); })),
        mutants_per_edit_(MutantsPerEdit(type_)),
        tokens_(subject.settings().tokens),
        sampler_(type_) {
    for (const Type* part : PartsOf(type_)) {
      if (!part->is_text()) continue;
      for (const Value& word : part->words) tokens_.push_back(word.bytes);
    }
  }

  std::string Normalize(absl::string_view input) const override {
    DecodeInto(type_, input, edited_);
    return Encode(type_, edited_);
  }

  std::vector<std::string> Propose(absl::string_view input,
                                   Recorder record) const override {
    if (!has_pools_) return gtest::Propose(type_, Decode(type_, input), record);
    record(input);
    return gtest::Propose(type_, subject_.last_value(), record);
  }

  std::optional<std::string> Edit(absl::string_view input, EditSources& sources,
                                  Random& random) const override {
    const size_t seeds =
        sources.donors != nullptr ? sources.donors->size() : kSeedsThatGuide;
    const size_t rarity = ++mutants_ > kEarlyMutants ? kLaterRarity : 1;
    if (sampler_.has_sizes_left() ||
        random.Below(rarity * (kSeedsThatGuide + seeds)) <
            kSeedsThatGuide * 3 / 4)
      return sampler_.Next(random);
    if (!random.OneIn(mutants_per_edit_)) return std::nullopt;
    DecodeInto(type_, input, edited_);
    do {
      EditValue(type_, edited_, donor_, sources, random);
    } while (random.OneIn(3));
    return Encode(type_, edited_);
  }

  size_t longest() const override { return sampler_.longest(); }

  bool WasSkipped() const override { return subject_.was_skipped(); }

  const std::vector<std::string>& tokens() const override { return tokens_; }

  std::string Describe(absl::string_view input) const override {
    return Narrate(subject_, {std::string{input}}, Listing::kForFile).text;
  }

 private:
  Subject& subject_;
  const Type& type_;
  const bool has_pools_;
  const size_t mutants_per_edit_;
  std::vector<std::string> tokens_;
  mutable Value edited_;
  mutable Value donor_;
  mutable Sampler sampler_;
  mutable uint64_t mutants_ = 0;
};

}  // namespace

void BecomeEngine(Subject& subject, std::vector<std::string> arguments) {
  std::vector<char*> pointers = AsArgv(arguments);
  int argc = static_cast<int>(arguments.size());
  char** argv = pointers.data();
  const ArgumentFormat format(subject);
  RunDriver({.argc = &argc,
             .argv = &argv,
             .target = Subject::Target,
             .format = &format,
             .prepare = Subject::PrepareWorker,
             .before_report = Subject::FollowHeldOutput,
             .source_file = subject.test().file,
             .must_restart = subject.restarts()});
}

}  // namespace cerebro::gtest
