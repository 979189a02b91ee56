#include "engine/detect/uninit/filler.h"

#include <alloca.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "analyzer/lines/names.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/detect/symbols.h"
#include "engine/feedback/raw_counters.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

constexpr size_t kStackBytes = size_t{128} << 10;
// A target may never touch most of a large block.
constexpr size_t kMaxBytesOfBlock = size_t{4} << 20;
constexpr size_t kMaxHeapBytes = size_t{64} << 20;
constexpr int64_t kFirstRunSeconds = 60;

Filler* alarmed;

}  // namespace

Trailer Fill::AsTrailer(uint64_t use) const {
  return {Trailer::kUninit, {use, value, bytes}};
}

Filler::Filler(Trials& trials, absl::string_view body)
    : Tamperer(/*sees_blocks=*/true), trials_(trials), body_(body) {}

Filler::Behaviour Filler::Run(Fill fill) {
  RunWith(fill);
  return {ReadCounters(), std::exchange(results_, {})};
}

Filler::Sight Filler::Look(Fill fill, Stop stop) {
  sight_ = {};
  stop_ = stop;
  alarmed = this;
  hooks::alarm = {stop.compare, OnAlarm};
  RunWith(fill);
  hooks::alarm = {};
  stop_ = {};
  if (sight_.stack.empty()) sight_.counters = ReadCounters();
  sight_.compares = hooks::hook_calls;
  return std::move(sight_);
}

void Filler::Trace(Fill fill) {
  is_tracing_ = true;
  RunWith(fill);
  is_tracing_ = false;
}

// ASan's fake stack gives each call a fresh frame. If that cannot be tapped, it
// has to be off, as it would keep the variables from the filled stack.
void Filler::RunWith(Fill fill) {
  int* const has_fake_stack = &__asan_option_detect_stack_use_after_return;
  const int had_fake_stack = has_fake_stack != nullptr
                                 ? std::exchange(*has_fake_stack, TapFrames())
                                 : 0;
  fill_ = fill;
  const Trailer trailer = fill.AsTrailer();
  trials_.Blame(Detector::kUninit, *this, "filling unwritten memory",
                micros_ > 0 ? Trials::SecondsFor(micros_) : kFirstRunSeconds);
  const int64_t start = NowMicros();
  trials_.Run(body_, {this, &trailer, /*scrubs_stack=*/true});
  NoteScrubbedByte();
  if (is_tracing_) traced_ = last_;
  if (micros_ == 0) micros_ = NowMicros() - start + 1;
  if (has_fake_stack != nullptr) *has_fake_stack = had_fake_stack;
}

void Filler::OnRunBegin() {
  hooks::scrub = {
      0, fill_.bytes, fill_.value, __builtin_thread_pointer(), nullptr, 0};
  heap_bytes_ = 0;
  last_ = {};
  results_.clear();
  stack_top_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  FillStack(kStackBytes);
}

// The allocator has just written to the stack. A fiber's may have no room.
void Filler::OnBlock(const FreshBlock& block) {
  FreshBlock part = block;
  part.written = std::min(block.written, block.capacity);
  part.capacity = std::min({block.capacity, part.written + kMaxBytesOfBlock,
                            part.written + (kMaxHeapBytes - heap_bytes_)});
  heap_bytes_ += part.capacity - part.written;
  FillBytes(kHeap, part);
  if (stack_top_ - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) <
      kStackBytes)
    FillStack(SanitizerOwnsHeap() ? 2048 : 256);
}

void Filler::OnFrame(char* begin, size_t size) {
  FillBytes(kFrame, {begin, size, 0, size});
}

[[gnu::noinline]] void Filler::FillStack(size_t size) {
  FillBytes(kStack, {static_cast<char*>(alloca(size)), size, 0, size});
  asm volatile("" ::: "memory");
}

[[gnu::noinline]] void Filler::FillBytes(Region region,
                                         const FreshBlock& block) {
  char* const begin = block.begin + block.written;
  const size_t size = block.capacity - block.written;
  const size_t filled = std::min<uint64_t>(
      size, fill_.bytes - std::min(fill_.bytes, hooks::scrub.position));
  std::memset(begin, fill_.value, filled);
  if (fill_.value != 0) std::memset(begin + filled, 0, size - filled);
  const bool has_last =
      filled > 0 && hooks::scrub.position + filled == fill_.bytes;
  hooks::scrub.position += size;
  if (!has_last) return;
  last_ = {region, begin + filled - 1, block.written + filled - 1, block.size,
           hooks::scrub.position};
  if (is_tracing_) traced_stack_ = TargetsStack();
}

void Filler::NoteScrubbedByte() {
  if (hooks::scrub.last_byte == nullptr) return;
  last_ = {kStack,
           const_cast<char*>(
               reinterpret_cast<volatile char*>(hooks::scrub.last_byte)),
           0, 0, hooks::scrub.last_end};
}

void Filler::OnResult(absl::string_view bytes) {
  if (results_.size() == stop_.result) TakeSight();
  if (heeds_results_)
    results_.push_back(
        std::hash<std::string_view>()({bytes.data(), bytes.size()}));
}

void Filler::OnAlarm(uint64_t a, uint64_t b) {
  SetTamperer(nullptr);
  EnterEngineCode();
  alarmed->sight_.operands = {a, b};
  alarmed->TakeSight();
  LeaveEngineCode();
  SetTamperer(alarmed);
}

void Filler::TakeSight() {
  NoteScrubbedByte();
  std::vector<uintptr_t> stack_pointers;
  sight_.counters = ReadCounters();
  sight_.stack = TargetsStack(&stack_pointers);
  const auto address = reinterpret_cast<uintptr_t>(last_.address);
  char name[256] = {};
  void* begin = nullptr;
  size_t size = 0;
  if (last_.region == kFrame)
    CallIfLinked(__asan_locate_address, last_.address, name, sizeof(name),
                 &begin, &size);
  if (const size_t offset = address - reinterpret_cast<uintptr_t>(begin);
      name[0] != '\0' && offset < size) {
    sight_.variable = absl::StrFormat("byte %d of '%s', a variable of %d bytes",
                                      offset, Printable(name), size);
  }
  for (size_t i = 1; last_.region == kStack && i < sight_.stack.size(); ++i) {
    if (address < stack_pointers[i - 1] || address >= stack_pointers[i])
      continue;
    sight_.variable = absl::StrFormat(
        "byte %d of the stack frame of %s", address - stack_pointers[i - 1],
        Printable(
            ShortName(std::string(CodePlace::Of(sight_.stack[i - 1]).name))));
  }
}

void Filler::Testify(fuzzer::LineWriter write) {
  write(
      absl::StrFormat("The input passes as it is, and fails if unwritten "
                      "memory holds 0x%02X.\n",
                      fill_.value));
  NoteScrubbedByte();
  if (is_tracing_) traced_ = last_;
  NameByte("", write);
}

void Filler::NameByte(const std::string& variable,
                      fuzzer::LineWriter write) const {
  if (traced_.region == kNone) return;
  write(absl::StrCat(
      kUnwrittenByte,
      traced_.region == kHeap
          ? absl::StrFormat("byte %d of a block of %d bytes, allocated at:",
                            traced_.offset, traced_.size)
      : traced_.region == kFrame
          ? absl::StrCat(!variable.empty()
                             ? variable
                             : absl::StrCat("byte ", traced_.offset,
                                            " of the variables"),
                         ", in the frame of:")
      : !variable.empty()
          ? variable + "."
          : absl::StrCat(
                "on the stack, ",
                stack_top_ - reinterpret_cast<uintptr_t>(traced_.address),
                " bytes below the harness's entry."),
      "\n"));
  if (traced_.region != kStack) fuzzer::FormatStack(traced_stack_, write);
}

}  // namespace cerebro
