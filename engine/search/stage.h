#ifndef CEREBRO_ENGINE_SEARCH_STAGE_H_
#define CEREBRO_ENGINE_SEARCH_STAGE_H_

#include <memory>

#include "engine/search/slice.h"
#include "engine/search/stage_list.h"

namespace cerebro {

// The parts of a search that its stages work with. All outlive the stages.
struct Search {
  const Options& options;
  SearchState& state;
  Slice& slice;
  const MutantSource& mutants;
  Peers& peers;
  Random& random;
};

// One way to spend time. It says what it can do, and the loop says when.
class Stage : protected Search {
 public:
  struct Terms {
    double prior;   // Its tickets, against havoc's 1.
    double floor;   // The part of them that it keeps while it earns nothing.
    uint32_t runs;  // In a slice, at most.
    bool needs_hooks = false;
    bool seeks_bugs = false;  // It works on covered code.
    bool serves_aim = false;  // It may run while the seeds load.
  };

  Stage(const Search& search, const Terms& terms)
      : Search(search), terms(terms) {}
  virtual ~Stage() = default;

  // The part of its prior that the work in hand deserves; 0 if there is none.
  virtual double Need() { return 1; }
  // Does one piece of work, or as much as the slice lets it.
  virtual void Run() = 0;
  virtual bool is_deterministic() const { return false; }

  const Terms terms;
};

// A maker returns null if the search has no use for its stage.
#define CEREBRO_DECLARE(name, make) \
  std::unique_ptr<Stage> make(const Search& search);
CEREBRO_FOR_EACH_STAGE(CEREBRO_DECLARE)
#undef CEREBRO_DECLARE

template <typename T>
std::unique_ptr<Stage> MakeIf(bool is_of_use, const Search& search) {
  return is_of_use ? std::make_unique<T>(search) : nullptr;
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_STAGE_H_
