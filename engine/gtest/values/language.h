#ifndef CEREBRO_ENGINE_GTEST_VALUES_LANGUAGE_H_
#define CEREBRO_ENGINE_GTEST_VALUES_LANGUAGE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/gtest/values/pattern.h"

namespace cerebro::gtest {

// A set of strings, as a deterministic automaton.
class Language {
 public:
  static constexpr size_t kMaxStates = 50000;
  static constexpr uint32_t kNever = UINT32_MAX;

  // Fails, and soon, for one that needs more than kMaxStates.
  static absl::StatusOr<Language> Of(const Pattern& pattern);

  // The size of the shortest string; kNever if there is none.
  uint32_t shortest() const { return states_[0].distance; }

  // Returns `bytes` if that is in the language and within the sizes. Otherwise
  // it replaces each byte that cannot stand where it does, and cuts or extends
  // the end. The result may still be under `least`. shortest() must not be
  // above `most`.
  std::string Fit(absl::string_view bytes, size_t least, size_t most) const;

  // A random string of about the size of `hint`, with its bytes where they fit.
  // It goes out of its way to have `least` bytes, and has at most `most`.
  std::string Sample(absl::string_view hint, size_t least, size_t most,
                     Random& random) const;

 private:
  struct Step {
    uint8_t low;
    uint8_t high;
    uint32_t next;
  };
  struct State {
    std::vector<Step> steps;     // In the order of their bytes.
    uint32_t distance = kNever;  // To the nearest end of a string.
    uint32_t reach = kNever;     // To the farthest.
  };

  void MeasureDistances();
  void MeasureReach();
  // A random step that can end in under `room` more bytes, and can go on for
  // `wanted` if any can. Null if there is none.
  const Step* Wander(const State& state, size_t wanted, size_t room,
                     bool favours_wide, Random& random) const;
  // Returns the step for `byte` that can reach an end within `room` more
  // bytes. If there is none, `byte` picks another. Null if no byte can follow.
  const Step* Choose(const State& state, size_t room, uint8_t& byte) const;

  std::vector<State> states_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_LANGUAGE_H_
