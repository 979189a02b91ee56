#include "engine/detect/growth/meter.h"

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/sanitizer.h"
#include "engine/detect/symbols.h"
#include "engine/heap/seam.h"

namespace cerebro {
namespace {

constexpr int64_t kHangSeconds = 15;
// To ask the allocator is slow, so that waits until so much more is allocated.
constexpr size_t kLeastBytesPerLook = size_t{64} << 10;
constexpr size_t kLooksPerDoubling = 16;
constexpr size_t kLeastBytesForStack = size_t{1} << 20;

double ProcessorSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

size_t HeapBytes() {
  if (SanitizerOwnsHeap()) return seam::AllocatedBytes();
// Its successor is newer than the oldest glibc that the archive links with.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const struct mallinfo heap = mallinfo();
  return size_t{static_cast<uint32_t>(heap.uordblks)} +
         static_cast<uint32_t>(heap.hblkhd);
}

}  // namespace

Meter::Cost Meter::Measure(const Pattern& pattern, size_t copies,
                           bool takes_profile) {
  const std::string input = pattern.Expand(copies);
  const Trailer trailer = pattern.AsTrailer(copies);
  pattern_ = &pattern;
  cost_ = {};
  cost_.copies = copies;
  const auto run = [&] {
    trials_.Blame(Detector::kGrowth, *this, "", kHangSeconds);
    trials_.Run(input, {this, &trailer});
    cost_.seconds = ProcessorSeconds() - start_seconds_;
  };
  if (takes_profile) {
    cost_.profile = Profile::Of(run);
  } else {
    run();
  }
  return std::move(cost_);
}

void Meter::OnRunBegin() {
  start_bytes_ = HeapBytes();
  allocated_ = 0;
  next_look_ = kLeastBytesPerLook;
  start_seconds_ = ProcessorSeconds();
}

void Meter::OnBlock(const FreshBlock& block) {
  allocated_ += block.size;
  if (allocated_ < next_look_) return;
  next_look_ =
      allocated_ + std::max(kLeastBytesPerLook, allocated_ / kLooksPerDoubling);
  const size_t now = HeapBytes();
  if (now <= start_bytes_ + cost_.bytes) return;
  cost_.bytes = now - start_bytes_;
  if (cost_.bytes >= kLeastBytesForStack) cost_.peak_stack = TargetsStack();
}

void Meter::Testify(fuzzer::LineWriter write) {
  write(absl::StrCat("The input is ", pattern_->Describe(cost_.copies),
                     ". With half as many it took under a second.\n"));
}

}  // namespace cerebro
