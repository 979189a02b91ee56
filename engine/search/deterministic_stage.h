#ifndef CEREBRO_ENGINE_SEARCH_DETERMINISTIC_STAGE_H_
#define CEREBRO_ENGINE_SEARCH_DETERMINISTIC_STAGE_H_

#include <optional>
#include <vector>

#include "engine/search/stage.h"

namespace cerebro {

// A stage that has one look at each subject, in any worker of the fleet.
class DeterministicStage : public Stage {
 public:
  DeterministicStage(const Search& search, StageId id, const Terms& terms)
      : Stage(search, terms), bit_(BitOf(id)) {}

  // Less for seeds that only have new hit counts.
  double Need() override;
  void Run() override;
  bool is_deterministic() const override { return true; }

 protected:
  virtual void Examine(Subject& subject) = 0;

 private:
  std::optional<SubjectId> Unseen(SeedId seed) const;
  std::optional<SubjectId> UnseenAimed() const;
  std::optional<SubjectId> Take();

  const uint32_t bit_;
  size_t read_news_ = 0;
  enum Queue : uint8_t { kFewInitial, kWithEdges, kWithCounts };
  std::vector<SeedId> queues_[kWithCounts + 1];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_DETERMINISTIC_STAGE_H_
