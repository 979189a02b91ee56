#ifndef CEREBRO_ENGINE_SEARCH_HAVOC_H_
#define CEREBRO_ENGINE_SEARCH_HAVOC_H_

#include "engine/search/stage.h"

namespace cerebro {

// Lets any smaller equal among the mutants of a seed take its place as their
// parent. The corpus hears only of the last one.
class Reducer : private Search {
 public:
  // `subject` must outlive it.
  Reducer(const Search& search, Subject& subject);

  bool can_reduce() const { return reducible_size_ > 0; }
  // For the last run, which was of a mutant of the subject.
  void Offer(const Trace& trace) {
    if (trace.bytes.size() < reducible_size_) TakeIfEqual(trace);
  }
  // Replaces the seed if it has shrunk enough.
  void Finish();

 private:
  void TakeIfEqual(const Trace& trace);

  Subject& subject_;
  size_t reducible_size_ = 0;  // A mutant below it may replace the parent.
};

// Runs random mutants of `subject`, and takes them off the turn, until that or
// the slice is over.
void Havoc(const Search& search, Subject subject, Turn& turn);
// The same until the slice is over.
void Havoc(const Search& search, Subject subject);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_HAVOC_H_
