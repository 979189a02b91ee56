#ifndef CEREBRO_ENGINE_EXEC_TRAPS_H_
#define CEREBRO_ENGINE_EXEC_TRAPS_H_

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "analyzer/binary/disassembler.h"

namespace cerebro {

// Shows what instructions with no hook work on, by breakpoints that last as
// long as this object. A hit takes microseconds, so each site has only a few in
// a run. One may exist at a time, and only where CanSet().
class Traps {
 public:
  static constexpr size_t kMaxHits = 256;
  static constexpr double kCostOfHit = 2000;  // In compares.

  struct Hit {
    uint32_t site;       // An index into the instructions.
    uintptr_t address;   // That a move reads.
    double operands[2];  // Of a compare of floats.
  };

  // False once the target has had a thread, which may block the signal; under
  // TSan, which wraps it; and on other processors than x86-64.
  static bool CanSet();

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
    uint8_t opcode;  // The byte under the breakpoint.
    bool is_writable;
    uint32_t hits;
  };

  static void OnSignal(int number, siginfo_t* info, void* context);
  void Set(size_t site, bool is_on);

  const absl::Span<const Instruction> instructions_;
  const uint32_t hits_per_site_;
  std::vector<Site> sites_;
  struct sigaction old_action_ = {};
  size_t stepped_site_ =
      SIZE_MAX;  // Its breakpoint is off for one instruction.
  Hit hits_[kMaxHits];
  size_t hit_count_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_TRAPS_H_
