#include "engine/exec/crash_notes.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "absl/strings/match.h"
#include "engine/base/random.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/allocation_hooks.h"
#include "engine/exec/stack_trace.h"
#include "engine/exec/throw_site.h"
#include "engine/exec/witness.h"

namespace fuzzer {
namespace {

using cerebro::CallIfLinked;
using cerebro::Overflow;

// Further on, the block is merely the nearest one.
constexpr size_t kJustBehindBytes = 64;

// A copy may have a terminator. Volatile, since ASan would check a memcmp.
bool HoldsInput(const volatile char* block, size_t size,
                absl::string_view input) {
  return size - input.size() <= 1 &&
         std::equal(input.begin(), input.end(), block);
}

// Cuts off what does not fit.
template <size_t kSize>
auto WriterTo(char (&buffer)[kSize]) {
  return [&buffer](absl::string_view text) {
    const size_t size = strnlen(buffer, kSize);
    text.copy(buffer + size, kSize - size);
  };
}

}  // namespace

bool IsKnownCrash(cerebro::Channel& channel, uint64_t fingerprint) {
  if (witness != nullptr && channel.detector != cerebro::Detector::kGrowth)
    fingerprint = cerebro::HashOf(fingerprint, witness->Fingerprint());
  channel.crash_fingerprint = fingerprint |= 1;
  const uint64_t* known = channel.known_crashes;
  const uint64_t* end = known + channel.known_crash_count;
  return channel.is_report_cut_short =
             channel.knows_all_crashes ||
             std::find(known, end, fingerprint) != end;
}

uint64_t NoteOverflow(cerebro::Channel& channel) {
  channel.overflow = Overflow::kNone;
  if (CallIfLinked(__asan_report_present) == 0 ||
      absl::string_view(CallIfLinked(__asan_get_report_description)) !=
          "heap-buffer-overflow") {
    return 0;
  }
  void* address = CallIfLinked(__asan_get_report_address);
  uintptr_t pcs[8];
  int thread = 0;
  const size_t depth =
      CallIfLinked(__asan_get_alloc_stack, address,
                   reinterpret_cast<void**>(pcs), std::size(pcs), &thread);
  // To locate any other address takes a lock that the report holds.
  if (depth == 0) return 0;
  void* block = nullptr;
  size_t size = 0;
  CallIfLinked(__asan_locate_address, address, nullptr, 0, &block, &size);
  const size_t offset = static_cast<char*>(address) - static_cast<char*>(block);
  if (offset >= size + kJustBehindBytes ||
      HoldsInput(static_cast<char*>(block), size, channel.input())) {
    return 0;
  }
  channel.overflow = offset <= size ? Overflow::kAtEnd : Overflow::kJustBehind;
  return Fingerprint({pcs, depth}) + (offset <= size);
}

void NoteOwnStack(cerebro::Channel& channel) {
  channel.site_pc = InterruptedPc();
  FormatStackTrace(WriterTo(channel.own_stack));
}

void NoteLastThrow(cerebro::Channel& channel) {
  const Throw last = LastThrow();
  if (last.pcs.empty()) return;
  const auto write = WriterTo(channel.origin_stack);
  write(last.is_in_hand ? cerebro::kThrownAt : cerebro::kLastThrownAt);
  FormatStack(last.pcs, write);
}

// Memory that has not come from malloc is put down to where the target is now.
void NoteHeaviestAllocation(cerebro::Channel& channel) {
  const absl::Span<const uintptr_t> pcs = HeaviestAllocation();
  if (pcs.empty() && channel.phase != cerebro::Phase::kTarget) return;
  const auto write = WriterTo(channel.origin_stack);
  write(cerebro::kAllocatedAt);
  pcs.empty() ? FormatStackTrace(write) : FormatStack(pcs, write);
}

void NoteTestimony(cerebro::Channel& channel) {
  if (witness != nullptr && channel.testimony[0] == '\0')
    witness->Testify(WriterTo(channel.testimony));
}

std::atomic<cerebro::Channel*> raced_channel;

void NoteRace(cerebro::Channel& channel) {
  const absl::string_view input = channel.input();
  if (channel.phase != cerebro::Phase::kTarget ||
      input.size() > sizeof(channel.racing_input) ||
      absl::StrContains(absl::NullSafeStringView(getenv("TSAN_OPTIONS")),
                        "exitcode=0"))
    return;
  channel.racing_input_size = input.copy(channel.racing_input, input.size());
  channel.has_raced = true;
  raced_channel = &channel;
}

void NoteReportPath(cerebro::Channel& channel) {
  absl::NullSafeStringView(CallIfLinked(__sanitizer_get_report_path))
      .copy(channel.report_path, sizeof(channel.report_path));
}

}  // namespace fuzzer
