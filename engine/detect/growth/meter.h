#ifndef CEREBRO_ENGINE_DETECT_GROWTH_METER_H_
#define CEREBRO_ENGINE_DETECT_GROWTH_METER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/detect/growth/pattern.h"
#include "engine/detect/growth/profile.h"
#include "engine/detect/trials.h"

namespace cerebro {

// Measures what the inputs of a pattern cost.
class Meter : private Tamperer, private fuzzer::Witness {
 public:
  struct Cost {
    size_t copies = 0;
    double seconds = 0;  // Of the processor.
    double bytes = 0;    // The peak of the heap, over its start.
    std::vector<uintptr_t> peak_stack;
    Profile profile;
  };

  explicit Meter(Trials& trials)
      : Tamperer(/*sees_blocks=*/true), trials_(trials) {}

  // A run that takes far too long ends the worker.
  Cost Measure(const Pattern& pattern, size_t copies, bool takes_profile);

 private:
  void OnRunBegin() override;
  void OnBlock(const FreshBlock& block) override;
  uint64_t Fingerprint() const override { return 0; }
  void Testify(fuzzer::LineWriter write) override;

  Trials& trials_;
  // These are of the run in progress.
  const Pattern* pattern_ = nullptr;
  Cost cost_;
  double start_seconds_ = 0;
  size_t start_bytes_ = 0;
  size_t allocated_ = 0;
  size_t next_look_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_GROWTH_METER_H_
