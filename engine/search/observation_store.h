#ifndef CEREBRO_ENGINE_SEARCH_OBSERVATION_STORE_H_
#define CEREBRO_ENGINE_SEARCH_OBSERVATION_STORE_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/lines/condition.h"
#include "sancov-hooks/observations.h"

namespace cerebro {

// In a worker: tells its new observations where they are.
void LocateObservations(const BinaryModel& binary);

// What the compares have seen in all workers.
class ObservationStore {
 public:
  // May be called again with the same worker's, and the same `merged_runs`.
  void Merge(const hooks::Observations& observations,
             std::vector<uint32_t>& merged_runs);

  SeenCompares Describe() const;

 private:
  absl::flat_hash_map<std::pair<FunctionId, uint32_t>, hooks::Observation> all_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_OBSERVATION_STORE_H_
