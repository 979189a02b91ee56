#ifndef CEREBRO_ENGINE_STRUCTURE_CHECKSUMS_H_
#define CEREBRO_ENGINE_STRUCTURE_CHECKSUMS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/structure/constant_sums.h"
#include "engine/structure/field.h"
#include "sancov-hooks/watches.h"

namespace cerebro {

// One way to repair a check, or the news that it is hopeless.
struct KnownCheck {
  uint64_t place;  // Its return address, or between processes a name for that.
  uint8_t side;
  NumberForm form;
  bool is_dropped;
  // For a constant sum: its Balance is there, and `side` is `lowers_sum`.
  uint32_t position = kAnywhere;

  static constexpr uint32_t kAnywhere = UINT32_MAX;

  bool operator==(const KnownCheck&) const = default;
};

// The compares at which the target checks a stored value against one that it
// has computed. Whatever the function, a run that fails there shows the right
// value, and writing that into the input passes the check. A field that must
// repeat another is kept right in the same way.
//
// It fills hooks::watches.checks.
class Checksums {
 public:
  class Repair;

  Checksums() { Watch(); }

  bool empty() const { return checks_.empty(); }
  size_t size() const { return checks_.size(); }

  // `log` is from a run of `input`. Watches the compares that held in it and
  // have an operand in it, unless they have had their chance. Returns where
  // those operands are. Mutants are then to be repaired as usual.
  std::vector<uint32_t> BeginTrial(const hooks::CompareLog& log,
                                   absl::string_view input);
  // Keeps those that could be repaired.
  void EndTrial();

  void Add(const ConstantSum& sum);

  // Where the values are that the run of `input` checked and found right.
  std::vector<uint32_t> PlacesIn(const hooks::CompareLog& log,
                                 absl::string_view input) const;

  // Stops watching those that can no longer be repaired, or that have turned
  // out to guard nothing.
  void DropHopeless();

  // What has been kept or dropped since the last call, for another to adopt.
  std::vector<KnownCheck> TakeNews() { return std::exchange(news_, {}); }
  void Adopt(const KnownCheck& known);

 private:
  // One operand of a check, written in one form.
  struct Way {
    uint8_t side;
    NumberForm form;  // Not used for a compare of bytes.
    uint32_t position = KnownCheck::kAnywhere;
    uint32_t successes = 0;
  };

  struct Check {
    uint32_t site;
    std::vector<Way> ways;  // The likeliest first.
    // On trial, the values that it held with. A stored one is still such.
    std::vector<std::string> values = {};
    bool is_on_trial = true;
    uint32_t successes = 0;
    uint32_t failures = 0;
    // The successes after which the run had more edges, and fewer.
    uint32_t gains = 0;
    uint32_t losses = 0;
    uint64_t spread = 0;  // A bit for each value written, by its hash.

    bool IsHopeless() const;
  };

  bool MayTry(uint32_t site);
  void Watch() const;

  std::vector<Check> checks_;
  std::vector<KnownCheck> news_;
  absl::flat_hash_map<uint32_t, uint32_t> chances_;  // For a trial, by site.
};

// Makes one mutant pass its checks, with a run after each step. An inner repair
// breaks the sum around it, so a check may need several.
class Checksums::Repair {
 public:
  static constexpr int kNone = -1;

  // Of a run.
  struct Path {
    uint64_t signature;
    size_t edges;
    size_t lost_edges;  // Of the input's; needed only in a trial.
  };

  // The mutant differs from `parent`, which must outlive this, near `focus`.
  Repair(Checksums& checksums, absl::string_view parent, size_t focus)
      : checksums_(checksums), parent_(parent), focus_(focus) {}

  // Reads the last run's mismatches, and changes one of `texts`: the mutant,
  // then any input that it is compressed into. Returns its index, or kNone if
  // no further run is needed.
  int Step(absl::Span<std::string* const> texts,
           absl::FunctionRef<Path()> path);
  bool has_begun() const { return steps_ > 0; }

 private:
  struct Place {
    int text;
    size_t position;
    size_t way;
    std::string stored;
    std::string computed;
  };

  // A write that made a check hold.
  struct Pass {
    uint8_t check;
    size_t way;
    bool is_scrambled;
  };

  int Next(absl::Span<std::string* const> texts);
  void Conclude(Path path);
  bool HasLastStepFailed() const;
  void FindPlaces(const hooks::Mismatch& mismatch,
                  absl::Span<std::string* const> texts);
  void AddPlaces(Place place, absl::string_view text);
  int Write(absl::Span<std::string* const> texts);

  Checksums& checksums_;
  const absl::string_view parent_;
  const size_t focus_;
  int steps_ = 0;
  Path first_path_ = {};
  std::vector<Pass> passed_;
  // The mismatch in hand, and the places left to try. The last has been tried.
  uint32_t ordinal_ = 0;
  uint8_t check_ = 0;
  std::vector<Place> places_;
  uint32_t first_ordinal_ = 0;  // Earlier mismatches have been given up.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_CHECKSUMS_H_
