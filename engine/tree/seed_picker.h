#ifndef CEREBRO_ENGINE_TREE_SEED_PICKER_H_
#define CEREBRO_ENGINE_TREE_SEED_PICKER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/tree/padding.h"
#include "engine/watch/remote_target.h"
#include "engine/watch/stop_rules.h"

namespace cerebro {

// Runs candidates, and keeps the shortest for each edge that the corpus lacks.
class SeedPicker {
 public:
  struct Origin {
    size_t file = 0;
    size_t line = 0;  // 0 for the whole file.
  };
  struct Pick {
    std::string input;
    Origin origin;
    Padding padding;
    size_t edges = 0;  // Those that it is kept for.
  };
  // Called only for a candidate that is kept.
  using Locate = absl::FunctionRef<Origin()>;

  SeedPicker(Supervisor& supervisor, StopRules& stop_rules,
             int64_t deadline_micros);

  // From then on, nothing runs.
  bool IsOver();

  // The edges of `input` need no pick.
  void Exclude(absl::string_view input);

  // Runs `bytes` as they are, and padded. If it `may_probe`, they may be tried
  // with other paddings too. Returns the number of new edges.
  size_t Offer(absl::string_view bytes, bool may_probe, Locate locate);

  std::vector<Pick> Picks() const;  // By origin.
  // One input for each way to fail, by its title.
  const std::map<std::string, Pick>& failures() const { return failures_; }
  const Padding& padding() const { return record_.padding; }
  size_t runs() const { return runs_; }
  size_t slow_count() const { return slow_count_; }
  // Of all runs but the probes, in units of a quick run.
  double cost() const { return cost_; }

 private:
  // Returns the edges; none for an input that is rejected, or that fails.
  std::vector<uint32_t> Run(absl::string_view input, const Locate* locate);
  std::string Input(absl::string_view bytes, Padding padding) const;
  PaddedRun Try(absl::string_view bytes, Padding padding, Locate locate);

  Supervisor& supervisor_;
  StopRules& stop_rules_;
  const int64_t deadline_micros_;
  RemoteTarget target_;
  bool has_broken_down_ = false;

  // By edge. Null for the corpus.
  absl::flat_hash_map<uint32_t, std::shared_ptr<const Pick>> owners_;
  absl::flat_hash_map<uint64_t, size_t> edge_counts_;  // By an input's hash.
  absl::flat_hash_set<uint64_t> failed_hashes_;
  std::map<std::string, Pick> failures_;
  PaddedRun record_;  // The run with most edges has the harness's padding.
  size_t runs_ = 0;
  size_t probe_runs_ = 0;
  size_t slow_count_ = 0;
  double cost_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_TREE_SEED_PICKER_H_
