#ifndef CEREBRO_ENGINE_SEARCH_CLIMBER_H_
#define CEREBRO_ENGINE_SEARCH_CLIMBER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "engine/run/edge_set.h"
#include "engine/search/stage.h"

namespace cerebro {

// Drives a distance down: a mutant that gets closer becomes the parent of the
// next. None is kept unless it is new by coverage, so the corpus does not grow.
class Climber : private Search {
 public:
  static constexpr uint64_t kFar = UINT64_MAX;

  struct Goal {
    // Returns kFar for a run that tells nothing.
    absl::FunctionRef<uint64_t(const Trace&)> distance;
    // A mutant must keep the holder's edges in this function, or the access
    // behind the compare is lost.
    FunctionId function = kNoFunction;
    // For a record, which is to be doubled: the distance of a run that has
    // none. 0 for a bound, which is to be met.
    uint64_t bottom = 0;
    // The climb ends after so many mutants without progress.
    uint32_t patience;
  };

  // Leaves the best input in `holder`, and returns its distance.
  static uint64_t Climb(const Search& search, const Goal& goal,
                        Subject& holder);

 private:
  Climber(const Search& search, const Goal& goal, Subject& holder,
          uint64_t distance);

  void Run();
  bool IsOnPath() const;
  void PumpHolder();
  bool TryPatch(const Subject& input, const Patch& patch);
  bool Judge(const Trace& trace);
  bool FollowSlope(const std::string& before, const Subject& after,
                   uint64_t distance, double gain);

  const Goal& goal_;
  Subject& holder_;
  uint64_t distance_;
  const EdgeSet path_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_CLIMBER_H_
