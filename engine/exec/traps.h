#ifndef CEREBRO_ENGINE_EXEC_TRAPS_H_
#define CEREBRO_ENGINE_EXEC_TRAPS_H_

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "analyzer/binary/disassembler.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {

// Shows what instructions with no hook work on, by breakpoints that last as
// long as this object. A hit takes microseconds, so each site has only a few in
// a run. One may exist at a time, and only while WhyNot() is null.
class Traps {
 public:
  static constexpr size_t kMaxHits = 256;
  static constexpr double kCostOfHit = 2000;  // In compares.

  struct Hit {
    uint32_t site;       // An index into the instructions.
    uintptr_t address;   // That a move reads.
    double operands[2];  // Of a compare of floats.
  };

  // What keeps traps from being set now; null if nothing does.
  static const char* WhyNot();

  // `sites` are sorted, and must outlive the traps.
  Traps(absl::Span<const Instruction> sites, uint32_t hits_per_site);
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;
  ~Traps();

  // Forgets the hits, and sets each trap for another run.
  void Arm();
  absl::Span<const Hit> hits() const { return {hits_, hit_count_}; }

 private:
  struct Site {
    CodeUnit covered;  // By the breakpoint.
    bool is_writable;
    uint32_t hits;
  };

  static void OnSignal(int number, siginfo_t* info, void* context);
  void Set(size_t site, bool is_on);
  uintptr_t StepAddress() const;
  void EndStep();

  const absl::Span<const Instruction> instructions_;
  const uint32_t hits_per_site_;
  std::vector<Site> sites_;
  struct sigaction old_action_ = {};
  // While a site's instruction runs, its breakpoint is on the next one.
  size_t stepped_site_ = SIZE_MAX;
  CodeUnit covered_by_step_ = 0;
  Hit hits_[kMaxHits];
  size_t hit_count_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_TRAPS_H_
