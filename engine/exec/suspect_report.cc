#include "engine/exec/suspect_report.h"

#include <utility>

#include "absl/strings/string_view.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/stack_trace.h"
#include "engine/heap/seam.h"

namespace fuzzer {
namespace {

using cerebro::CallIfLinked;
using cerebro::Doubt;

cerebro::Channel* holder;

Doubt DoubtOf(const cerebro::Channel& channel, cerebro::FastHeap& heap) {
  void* const address = CallIfLinked(__asan_get_report_address);
  // It does not tell the address of a bad free or an overlap.
  const bool is_of_fast_block =
      address != nullptr ? heap.PrepareReport(address) : SignalDepth() == 0;
  if (channel.lacks_fake_stack &&
      absl::string_view(CallIfLinked(__asan_get_report_description)) ==
          "stack-overflow")
    return Doubt::kDeepStack;
  return is_of_fast_block || channel.is_on_fast_heap ? Doubt::kFastPath
                                                     : Doubt::kNone;
}

}  // namespace

void HoldSuspectReport(cerebro::Channel& channel) {
  cerebro::FastHeap* const heap = cerebro::seam::StartedHeap();
  if (heap == nullptr || CallIfLinked(__asan_report_present) == 0 ||
      std::exchange(holder, &channel) != nullptr)
    return;
  const Doubt doubt = DoubtOf(channel, *heap);
  if (doubt == Doubt::kNone || !channel.has_fast_heap ||
      channel.phase != cerebro::Phase::kTarget)
    return;
  channel.doubt = doubt;
  constexpr intptr_t kNoDescriptor = INT32_MAX;
  CallIfLinked(__sanitizer_set_report_fd,
               reinterpret_cast<void*>(kNoDescriptor));
  CallIfLinked(__asan_set_error_report_callback, [](const char* report) {
    // The log has what precedes the ERROR line.
    constexpr absl::string_view kRuleEnd = "====\n";
    const absl::string_view text = report;
    text.substr(text.find(kRuleEnd) + kRuleEnd.size())
        .copy(holder->held_report, sizeof(holder->held_report));
  });
}

}  // namespace fuzzer
