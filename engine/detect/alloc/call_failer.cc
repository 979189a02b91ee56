#include "engine/detect/alloc/call_failer.h"

#include <malloc.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "analyzer/lines/names.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/random.h"
#include "engine/detect/alloc/giving_up.h"

namespace cerebro {
namespace {

// A target may try again until it succeeds.
constexpr uint64_t kMaxLaterFailures = 1000;
constexpr size_t kMaxReplayedCalls = 256;
constexpr size_t kFingerprintFrames = 3;
// Each caller outside a context may have a bug of its own. A known crash costs
// milliseconds, but a leak or a hang a hundred times that.
constexpr int kMaxCrashes = 64;
constexpr int kMaxSlowEndings = 2;
constexpr size_t kMaxPolicyNotes = 8;

uint64_t PolicyKey(const Context::Frame& frame) {
  return HashOf(TrialMemory::kPolicy, frame.id);
}

uint64_t FatalKey(const Context& context, Fault::How how, bool is_slow) {
  return HashOf(TrialMemory::kFatalContext, context.name, context.frames[0].id,
                how, is_slow);
}

}  // namespace

Fault Fault::Of(const Trailer& trailer) {
  const auto& numbers = trailer.numbers;
  return {static_cast<How>(std::min<uint64_t>(numbers[0], kFromThenOn)),
          numbers[1], numbers[2], numbers[3]};
}

const std::vector<CallFailer::Site>& CallFailer::TakeCensus(
    absl::string_view body) {
  sites_.clear();
  sites_by_id_.clear();
  counts_by_name_.clear();
  trials_.contexts().Trim();
  const int64_t start = NowMicros();
  trials_.Run(body, {this});
  census_micros_ = NowMicros() - start;
  return sites_;
}

const CallFailer::Site* CallFailer::SiteOf(const Fault& fault) const {
  const auto site = std::ranges::find_if(sites_, [&](const Site& it) {
    return it.context->name == fault.call &&
           std::ranges::binary_search(it.nths, fault.nth);
  });
  return site != sites_.end() ? &*site : nullptr;
}

bool CallFailer::MayFail(const Site& site) {
  const TrialMemory* const memory = trials_.memory();
  return (memory == nullptr ||
          std::ranges::none_of(site.context->frames,
                               [&](const Context::Frame& frame) {
                                 return memory->Has(PolicyKey(frame));
                               })) &&
         trials_.roles().LibraryFrame(*site.context) != nullptr;
}

bool CallFailer::IsFatal(const Site& site, Fault::How how) const {
  const TrialMemory& memory = *trials_.memory();
  return memory.HasAll(FatalKey(*site.context, how, false), kMaxCrashes) ||
         memory.HasAll(FatalKey(*site.context, how, true), kMaxSlowEndings);
}

void CallFailer::Fail(absl::string_view body, const Fault& fault) {
  const Trailer trailer = fault.AsTrailer();
  fault_ = &fault;
  trials_.Run(body,
              {.tamperer = this, .trailer = &trailer, .checks_leaks = true});
  fault_ = nullptr;
}

void CallFailer::Replay(absl::string_view body, Fault fault) {
  TakeCensus(body);
  const bool is_same_build = fault.build == BuildStamp();
  if (is_same_build && SiteOf(fault) != nullptr) Fail(body, fault);
  std::vector<Fault> others;
  int best = 0;
  for (const Site& site : sites_) {
    const Context& context = *site.context;
    const int likeness =
        context.name == fault.call ? INT32_MAX : context.Likeness(fault.call);
    if (likeness < (is_same_build ? INT32_MAX : best) || !MayFail(site))
      continue;
    if (std::exchange(best, likeness) < likeness) others.clear();
    for (const uint32_t nth : site.nths)
      others.push_back({fault.how, nth, context.name, fault.build});
  }
  std::ranges::stable_sort(others, {}, [&](const Fault& it) {
    return std::max(it.nth, fault.nth) - std::min(it.nth, fault.nth);
  });
  if (others.size() > kMaxReplayedCalls)
    others.erase(others.begin() + kMaxReplayedCalls, others.end());
  for (const Fault& other : others) Fail(body, other);
}

void CallFailer::OnRunBegin() {
  namesakes_ = later_calls_ = later_failures_ = 0;
  failed_ = nullptr;
}

Tamperer::Fate CallFailer::OnCall(const TappedCall& call) {
  const Context& context = trials_.contexts().Of(call);
  if (fault_ == nullptr) {
    const auto [entry, is_new] =
        sites_by_id_.try_emplace(context.id(), sites_.size());
    if (is_new) sites_.push_back({&context, call.kind, {}});
    sites_[entry->second].nths.push_back(counts_by_name_[context.name]++);
    return kWorks;
  }
  if (failed_ == nullptr) {
    return context.name == fault_->call && namesakes_++ == fault_->nth
               ? Strike(call, context)
               : kWorks;
  }
  if (fault_->how == Fault::kFromThenOn && call.kind == failed_call_.kind &&
      later_failures_ < kMaxLaterFailures &&
      trials_.roles().LibraryFrame(context) != nullptr) {
    ++later_failures_;
    return kFails;
  }
  ++later_calls_;
  return kWorks;
}

Tamperer::Fate CallFailer::Strike(const TappedCall& call,
                                  const Context& context) {
  constexpr const char* kKinds[] = {"allocation", "read", "write"};
  failed_ = &context;
  failed_call_ = call;
  failed_call_.old_block = nullptr;  // LeakSanitizer would see it.
  old_size_ =
      call.old_block != nullptr ? malloc_usable_size(call.old_block) : 0;
  failed_stack_ = TargetsStack();
  const bool is_short =
      fault_->how == Fault::kShort && call.kind != TappedCall::kAllocation;
  trials_.Blame(
      Detector::kAlloc, *this,
      absl::StrCat(is_short ? "a short " : "a failed ", kKinds[call.kind]),
      Trials::SecondsFor(census_micros_));
  return is_short ? kFallsShort : kFails;
}

uint64_t CallFailer::Fingerprint() const {
  return fuzzer::Fingerprint(absl::MakeConstSpan(failed_stack_)
                                 .subspan(0, kFingerprintFrames)) +
         fault_->how;
}

void CallFailer::Testify(fuzzer::LineWriter write) {
  write(absl::StrCat(
      kFailedCall, failed_call_.function,
      old_size_ > 0 ? absl::StrCat(" of ", old_size_, " byte(s)") : "",
      fault_->how == Fault::kShort ? ", with a short count"
      : later_failures_ > 0        ? ", and the later ones too"
                                   : "",
      ":\n"));
  fuzzer::FormatStack(failed_stack_, write);
}

// With one check for many callers, as in xmalloc, all of them are dropped.
bool CallFailer::Excuses(int signal) {
  if (failed_ == nullptr) return false;
  const Context::Frame* const checker =
      GivesUp(signal, *failed_, failed_stack_, later_calls_, trials_.roles());
  if (checker == nullptr) return false;
  has_given_up_ = later_failures_ == 0;
  TrialMemory* const memory = trials_.memory();
  if (memory != nullptr && has_given_up_) memory->Mark(PolicyKey(*checker));
  if (memory != nullptr && memory->notes.size() >= kMaxPolicyNotes) return true;
  const Context::Frame* const own = trials_.roles().LibraryFrame(*failed_);
  trials_.Note(absl::StrCat(
      "INFO: -detect=alloc: the target gives up on purpose when ",
      failed_call_.function, " fails in ",
      Printable(ShortName(std::string(
          CodePlace::Of((own != nullptr ? own : checker)->pc).name))),
      ". That is its policy, and no finding."));
  return true;
}

void CallFailer::OnEnding(Ending ending) {
  if (trials_.memory() == nullptr || failed_ == nullptr || has_given_up_)
    return;
  const bool is_slow = ending == Ending::kLeak || ending == Ending::kTimeout ||
                       ending == Ending::kRssLimit;
  trials_.memory()->MarkAnother(FatalKey(*failed_, fault_->how, is_slow),
                                is_slow ? kMaxSlowEndings : kMaxCrashes);
}

}  // namespace cerebro
