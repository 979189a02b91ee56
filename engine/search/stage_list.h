#ifndef CEREBRO_ENGINE_SEARCH_STAGE_LIST_H_
#define CEREBRO_ENGINE_SEARCH_STAGE_LIST_H_

#include <cstdint>

namespace cerebro {

// Each has a file in stages/ that defines its maker.
#define CEREBRO_FOR_EACH_STAGE(X)  \
  X(read, MakeReadStage)           \
  X(structure, MakeStructureStage) \
  X(trim, MakeTrimStage)           \
  X(solve, MakeSolveStage)         \
  X(pump, MakePumpStage)           \
  X(aim, MakeAimStage)             \
  X(havoc, MakeHavocStage)         \
  X(initial, MakeInitialStage)     \
  X(rare, MakeRareStage)           \
  X(generate, MakeGenerateStage)   \
  X(words, MakeWordStage)          \
  X(climb, MakeClimbStage)         \
  X(alloc, MakeAllocStage)         \
  X(uninit, MakeUninitStage)       \
  X(growth, MakeGrowthStage)

#define CEREBRO_ID(name, make) name,
enum class StageId : uint8_t { CEREBRO_FOR_EACH_STAGE(CEREBRO_ID) };
#undef CEREBRO_ID

// For Metadata::done_stages.
constexpr uint32_t BitOf(StageId id) { return 1U << static_cast<int>(id); }

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_STAGE_LIST_H_
