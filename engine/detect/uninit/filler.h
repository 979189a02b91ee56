#ifndef CEREBRO_ENGINE_DETECT_UNINIT_FILLER_H_
#define CEREBRO_ENGINE_DETECT_UNINIT_FILLER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/detect/trials.h"
#include "sancov-hooks/stack_scrub.h"

namespace cerebro {

// A run gets fresh bytes: the stack at its start and below each compare, each
// new block, and each frame of ASan's fake stack. The first `bytes` of them are
// given `value`. The rest are zeros, or if `value` is zero, are left as they
// are.
struct Fill {
  static constexpr uint64_t kAll = uint64_t{1} << 40;
  // In a trailer, in place of a use: the run with this fill crashes; and the
  // same, with no other fill to be tried.
  static constexpr uint64_t kCrash = 0;
  static constexpr uint64_t kThisFillOnly = 1;

  static Fill Of(const Trailer& trailer) {
    return {static_cast<uint8_t>(trailer.numbers[1]), trailer.numbers[2]};
  }
  Trailer AsTrailer(uint64_t use = kCrash) const;

  uint8_t value;
  uint64_t bytes = kAll;
};

// The least number above `low`, and `high` at most, for which `differs`.
inline uint64_t Bisect(uint64_t low, uint64_t high,
                       absl::FunctionRef<bool(uint64_t)> differs) {
  while (high - low > 1) {
    const uint64_t middle = low + (high - low) / 2;
    (differs(middle) ? high : low) = middle;
  }
  return high;
}

// Runs one input with fills, and tells what it did.
class Filler : private Tamperer, public fuzzer::Witness {
 public:
  struct Behaviour {
    bool operator==(const Behaviour&) const = default;

    std::string counters;
    std::vector<uint64_t> results;  // A hash of each.
  };

  // Where a run is looked at. With both at their defaults, that is its end.
  struct Stop {
    uint64_t compare = UINT64_MAX;  // From 1.
    size_t result = SIZE_MAX;       // From 0.
  };
  struct Sight {
    std::string counters;
    std::vector<uintptr_t> stack;  // Empty if the run ended before.
    std::pair<uint64_t, uint64_t> operands;
    uint64_t compares = 0;  // Of the whole run.
    // What is known there of the last filled byte, if it is on a stack.
    std::string variable;
  };

  // `body` must outlive it.
  Filler(Trials& trials, absl::string_view body);

  Behaviour Run(Fill fill);
  Sight Look(Fill fill, Stop stop);
  // Runs it to learn where the last filled byte is. A report then says so.
  void Trace(Fill fill);

  // These two are of the last run: how many fresh bytes it had in all, and up
  // to the end of the block with the last filled one.
  uint64_t fresh_bytes() const { return hooks::scrub.position; }
  uint64_t block_end() const { return last_.end_position; }

  // For results that vary from run to run.
  void IgnoreResults() { heeds_results_ = false; }

  uint64_t Fingerprint() const override { return fill_.bytes; }
  void Testify(fuzzer::LineWriter write) override;
  // The report's lines on the last filled byte. `variable` is a Sight's.
  void NameByte(const std::string& variable, fuzzer::LineWriter write) const;

 private:
  enum Region : uint8_t { kNone, kHeap, kFrame, kStack };
  struct LastByte {
    Region region = kNone;
    char* address = nullptr;
    size_t offset = 0;
    size_t size = 0;
    uint64_t end_position = 0;
  };

  void OnRunBegin() override;
  void OnBlock(const FreshBlock& block) override;
  void OnFrame(char* begin, size_t size) override;
  void OnResult(absl::string_view bytes) override;
  static void OnAlarm(uint64_t a, uint64_t b);

  void RunWith(Fill fill);
  void FillBytes(Region region, const FreshBlock& block);
  void FillStack(size_t size);
  void NoteScrubbedByte();
  void TakeSight();

  Trials& trials_;
  const absl::string_view body_;
  bool heeds_results_ = true;
  int64_t micros_ = 0;  // Of the first run.

  // These are of the run in progress, or the last.
  Fill fill_ = {};
  Stop stop_;
  bool is_tracing_ = false;
  uintptr_t stack_top_ = 0;
  uint64_t heap_bytes_ = 0;
  LastByte last_;
  std::vector<uint64_t> results_;
  Sight sight_;

  // From Trace().
  LastByte traced_;
  std::vector<uintptr_t> traced_stack_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_UNINIT_FILLER_H_
