#ifndef CEREBRO_ENGINE_LANGUAGE_GENERATOR_H_
#define CEREBRO_ENGINE_LANGUAGE_GENERATOR_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "engine/language/acceptance.h"
#include "engine/language/follow_sets.h"
#include "engine/mutate/dictionary.h"

namespace cerebro {

// Writes text that the target's parser accepts, a token at a time. Each test of
// acceptance is a run, so the target sees all that is written.
class Generator {
 public:
  // Takes a whole input that was changed at `focus`.
  using Try = absl::FunctionRef<void(absl::string_view input, size_t focus)>;

  // All must outlive it.
  Generator(Acceptance& acceptance, Dictionary& dictionary, Random& random)
      : acceptance_(acceptance), dictionary_(dictionary), random_(random) {}

  // Goes on from an accepted prefix of `seed`, and closes what is open. On the
  // way it tries to get back into the rest of the seed.
  void Vary(absl::string_view seed, Try try_input);

 private:
  // Makes the sentence the first `count` tokens, or as many as are accepted.
  void Read(const std::vector<absl::string_view>& tokens, size_t count);
  std::string Instance(Kind kind);
  // These add a token if the parser accepts it.
  bool Push(Kind kind);
  bool PushAny();
  bool PushKnown();
  bool PushFirstThatFits();
  bool Extend();
  bool Close();

  bool IsWhole() const;  // It ends a statement.

  Acceptance& acceptance_;
  Dictionary& dictionary_;
  Random& random_;
  FollowSets follow_sets_;
  Sentence sentence_;
  absl::flat_hash_map<Kind, uint64_t> dead_ends_;  // By the last token.
  bool ends_in_built_in_ = false;
  int64_t semicolon_misses_ = 0;  // Far below 0 once one has been accepted.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_LANGUAGE_GENERATOR_H_
