#ifndef CEREBRO_ENGINE_LANGUAGE_FOLLOW_SETS_H_
#define CEREBRO_ENGINE_LANGUAGE_FOLLOW_SETS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/base/random.h"
#include "engine/language/sentence.h"

namespace cerebro {

// Which kinds of token the parser has accepted behind which one, and behind
// which two.
class FollowSets {
 public:
  // These two are about the sentence's token at `index`.
  void Add(const Sentence& sentence, size_t index);
  bool Has(const Sentence& sentence, size_t index) const;

  // Returns a kind that may go on with the sentence, the more likely the less
  // often it has; or nothing.
  Kind Draw(const Sentence& sentence, Random& random);

 private:
  struct Follower {
    Kind kind;
    uint32_t uses = 0;
  };

  // Of the one token before `index`, and of the two.
  static std::array<uint64_t, 2> Contexts(const Sentence& sentence,
                                          size_t index);
  bool Has(uint64_t context, Kind kind) const;

  absl::flat_hash_map<uint64_t, std::vector<Follower>> followers_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_LANGUAGE_FOLLOW_SETS_H_
