#ifndef CEREBRO_ENGINE_FLEET_SEED_EXCHANGE_H_
#define CEREBRO_ENGINE_FLEET_SEED_EXCHANGE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/corpus/seed_record.h"
#include "engine/process/shared_memory.h"

namespace cerebro {

// Passes seeds between the workers of a run and to their supervisor. Each
// worker has a ring in shared memory that only it writes, so one that is killed
// leaves no lock held and no record half visible.
//
// The supervisor misses nothing: writers wait for it. A worker that falls a
// whole ring behind skips ahead. A forked copy reads on from where this one is.
class SeedExchange {
 public:
  static constexpr size_t kRingSize = size_t{8} << 20;

  static absl::StatusOr<SeedExchange> Create(size_t workers,
                                             bool survives_exec);
  static absl::StatusOr<SeedExchange> Attach(int descriptor);

  // `wait` is called until there is room. A large input is passed by its path,
  // if it has one.
  void Publish(size_t worker, const SeedRecord& record,
               absl::FunctionRef<void()> wait);

  // Both visit the records that have come since the last call.
  void ReceiveAsWorker(size_t worker,
                       absl::FunctionRef<void(SeedRecord&)> visit);
  void ReceiveAsSupervisor(absl::FunctionRef<void(SeedRecord&)> visit);

  // How much of the rings has been touched.
  size_t used_bytes() const;
  int descriptor() const { return memory_.descriptor(); }

 private:
  struct Ring;

  explicit SeedExchange(SharedMemory memory);
  Ring& ring(size_t worker) const;
  void Drain(size_t worker, absl::FunctionRef<void(SeedRecord&)> visit);

  SharedMemory memory_;
  std::vector<uint64_t> read_;  // How far this process has read each ring.
  std::vector<std::string> partial_;  // The pieces of a record so far, by ring.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_SEED_EXCHANGE_H_
