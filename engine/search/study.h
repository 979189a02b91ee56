#ifndef CEREBRO_ENGINE_SEARCH_STUDY_H_
#define CEREBRO_ENGINE_SEARCH_STUDY_H_

#include <deque>
#include <optional>

#include "engine/search/stage.h"

namespace cerebro {

// A stage that has one look at each subject, in any worker of the fleet.
class Study : public Stage {
 public:
  Study(const Search& search, StageId id, const Terms& terms)
      : Stage(search, terms), bit_(BitOf(id)) {}

  // Less for seeds that only have new hit counts.
  double Need() override;
  void Run() override;
  bool is_study() const override { return true; }

 protected:
  virtual void Examine(Subject& subject) = 0;

 private:
  std::optional<SubjectId> Unseen(SeedId seed) const;
  std::optional<SubjectId> Take();

  const uint32_t bit_;
  size_t read_news_ = 0;
  std::deque<SeedId> with_edges_;
  std::deque<SeedId> with_counts_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_STUDY_H_
