#include "engine/search/repairer.h"

namespace cerebro {
namespace {

// The target may have a decoder of its own, which stored blocks do not test.
constexpr uint32_t kMutantsPerCompression = 16;

}  // namespace

void Repairer::Begin(const Subject& subject, const Mutant& mutant,
                     size_t max_size) {
  envelope_ = subject.envelope.get();
  max_size_ = max_size;
  mutant_.bytes.assign(mutant.bytes.data(), mutant.bytes.size());
  mutant_.focus = mutant.focus;
  mutant_.layout = subject.input.layout;
  mutant_.layout.Follow(mutant.shifts, mutant_.bytes, mutant.least_growing);
  mutants_sealed_ += mutant.is_random ? 1 : 0;
  compresses_ =
      mutant.is_random && mutants_sealed_ % kMutantsPerCompression == 0;
  if (envelope_ != nullptr) Seal();
  repair_.emplace(checksums, subject.input.bytes, mutant.focus);
}

void Repairer::Seal() {
  envelope_->Seal(mutant_.bytes, compresses_, max_size_, sealed_);
}

bool Repairer::Repair(const CoverageMap& coverage) {
  if (!repair_->has_begun() && hooks::watches.mismatches.size() == 0)
    return false;
  std::string* const texts[] = {&mutant_.bytes, &sealed_.bytes};
  const int changed = repair_->Step(
      absl::MakeSpan(texts, envelope_ != nullptr ? 2 : 1),
      [&]() -> Checksums::Repair::Path {
        return {
            coverage.Signature(), coverage.HitEdgeCount(),
            trial_path_ != nullptr ? trial_path_->Lost(/*counts=*/true) : 0};
      });
  if (changed == 0 && envelope_ != nullptr) Seal();
  return changed != Checksums::Repair::kNone;
}

}  // namespace cerebro
