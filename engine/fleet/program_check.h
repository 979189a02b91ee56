#ifndef CEREBRO_ENGINE_FLEET_PROGRAM_CHECK_H_
#define CEREBRO_ENGINE_FLEET_PROGRAM_CHECK_H_

#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "engine/watch/replay_check.h"

namespace cerebro {

// Under cerebro-run: holds a worker's failures against the real program.
class ProgramCheck {
 public:
  explicit ProgramCheck(Supervisor& supervisor) : supervisor_(supervisor) {}

  // Returns nothing for a false alarm. Several in a row stop the loop.
  std::optional<Variant> Confirm(const ReplayRequest& request,
                                 const SupervisedWorker& worker);
  void OnFinding() { strikes_ = 0; }
  // Whether the latest input may have failed only in the loop, and is worth
  // another run.
  bool was_false_alarm() const {
    return strikes_ > 0 && strikes_ <= kMaxStrikes;
  }

  // Says how to reproduce a finding that is saved at `path`.
  void LogCommand(const Variant& variant, const std::string& path) const;

 private:
  static constexpr int kMaxStrikes = 4;

  Supervisor& supervisor_;
  absl::flat_hash_set<uint64_t> logged_fingerprints_;
  int strikes_ = 0;  // False alarms in a row.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_PROGRAM_CHECK_H_
