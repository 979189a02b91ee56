#include "engine/gtest/run/argument_format.h"

#include "engine/base/text.h"
#include "engine/driver/worker_main.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/search/editor.h"
#include "engine/gtest/search/proposer.h"
#include "engine/gtest/values/encoding.h"

namespace cerebro::gtest {
namespace {

class ArgumentFormat final : public InputFormat {
 public:
  explicit ArgumentFormat(Subject& subject)
      : subject_(subject),
        type_(subject.arguments(subject.board().version)),
        has_pools_(AnyPart(type_, [](const Type& part) {
          return part.shape.style == Shape::kPool;
        })) {}

  std::string Normalize(absl::string_view input) const override {
    return Encode(type_, Decode(type_, input));
  }

  std::vector<std::string> Propose(absl::string_view input,
                                   Recorder record) const override {
    if (!has_pools_) return gtest::Propose(type_, Decode(type_, input), record);
    record(input);
    return gtest::Propose(type_, subject_.last_value(), record);
  }

  std::optional<std::string> Edit(absl::string_view input, EditSources& sources,
                                  Random& random) const override {
    if (type_.parts.size() == 1 && type_.parts[0]->is_text() &&
        !random.OneIn(type_.parts[0]->language != nullptr ? 4 : 16))
      return std::nullopt;
    Value value = Decode(type_, input);
    do {
      EditValue(type_, value, sources, random);
    } while (random.OneIn(3));
    return Encode(type_, value);
  }

  bool WasSkipped() const override { return subject_.was_skipped(); }

  const std::vector<std::string>& tokens() const override {
    return subject_.settings().tokens;
  }

  std::string Describe(absl::string_view input) const override {
    return Narrate(subject_, {std::string{input}, subject_.board().version},
                   Listing::kForFile)
        .text;
  }

 private:
  Subject& subject_;
  const Type& type_;
  const bool has_pools_;
};

}  // namespace

void BecomeEngine(Subject& subject, std::vector<std::string> arguments) {
  std::vector<char*> pointers = AsArgv(arguments);
  int argc = static_cast<int>(arguments.size());
  char** argv = pointers.data();
  const ArgumentFormat format(subject);
  RunDriver({&argc, &argv, Subject::Target, &format, Subject::PrepareWorker,
             Subject::FollowHeldOutput, subject.test().file});
}

}  // namespace cerebro::gtest
