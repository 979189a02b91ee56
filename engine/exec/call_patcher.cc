#include "engine/exec/call_patcher.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "analyzer/binary/machine_code.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/modules.h"
#include "sancov-hooks/sites.h"

// From glibc 2.32 on: nonzero until a second thread is first created.
extern "C" __attribute__((weak)) char __libc_single_threaded;

namespace cerebro {
namespace {

constexpr uint8_t kTestOpcode = 0xA9;

bool MakeWritable(uintptr_t begin, uintptr_t end) {
  const uintptr_t page = begin & -static_cast<uintptr_t>(getpagesize());
  return mprotect(reinterpret_cast<void*>(page), end - page,
                  PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

bool IsOnlyThread() {
  return (&__libc_single_threaded != nullptr && __libc_single_threaded != 0) ||
         ReadProcessState(getpid()).threads == 1;
}

}  // namespace

CallPatcher::CallPatcher(bool enabled)
    : enabled_(enabled && kCanReadMachineCode) {}

void CallPatcher::RemoveCalls() {
  if (!enabled_ || (calls_removed_ && sites_learned_ == hooks::sites.size())) {
    return;
  }
  ForgetUnloadedCode();
  if (!IsOnlyThread()) return GiveUp();
  if (!calls_removed_) WriteAll(kTestOpcode);
  calls_removed_ = true;
  for (Segment& segment : segments_) segment.is_writable = false;
  while (enabled_ && sites_learned_ < hooks::sites.size()) {
    Learn(hooks::sites.Address(sites_learned_++));
  }
  WriteSpared(kCallOpcode);
}

void CallPatcher::Spare(std::vector<uintptr_t> return_addresses) {
  ForgetUnloadedCode();
  if (calls_removed_) WriteSpared(kTestOpcode);
  spared_ = std::move(return_addresses);
  if (calls_removed_) WriteSpared(kCallOpcode);
}

void CallPatcher::WriteSpared(uint8_t opcode) {
  for (const uintptr_t return_address : spared_) {
    const uintptr_t address = return_address - kCallSize;
    auto* call = reinterpret_cast<uint8_t*>(address);
    for (const Segment& segment : segments_) {
      if (segment.known_calls.contains(call) && *call != opcode &&
          (*call == kCallOpcode || *call == kTestOpcode) &&
          MakeWritable(address, address + 1))
        *call = opcode;
    }
  }
}

void CallPatcher::RestoreCalls() {
  if (!calls_removed_) return;
  ForgetUnloadedCode();
  WriteAll(kCallOpcode);
  calls_removed_ = false;
}

void CallPatcher::GiveUp() {
  RestoreCalls();
  segments_.clear();
  enabled_ = false;
}

void CallPatcher::ForgetUnloadedCode() {
  std::erase_if(segments_, [](const Segment& segment) {
    const hooks::Module& module = hooks::GetModule(segment.module);
    return !module.loaded || module.load_count != segment.load_count;
  });
}

// The target may have protected its code again, or have rewritten it.
void CallPatcher::WriteAll(uint8_t opcode) {
  const uint8_t other = opcode == kCallOpcode ? kTestOpcode : kCallOpcode;
  for (const Segment& segment : segments_) {
    if (segment.calls.empty() || !MakeWritable(segment.begin, segment.end))
      continue;
    for (uint8_t* call : segment.calls) {
      if (*call == other) *call = opcode;
    }
  }
}

// A hook's return address may follow something else than a call to it, as
// after a tail call. So the instruction and its target are checked.
void CallPatcher::Learn(uintptr_t return_address) {
  const uintptr_t call = return_address - kCallSize;
  Segment* segment = SegmentFor(call);
  if (segment == nullptr || return_address > segment->end ||
      ReadAt<uint8_t>(call) != kCallOpcode ||
      !hooks::IsCompareHook(
          FollowPlt(segment->object, RelativeTarget(call + 1)))) {
    return;
  }
  if (!std::exchange(segment->is_writable, true) &&
      !MakeWritable(segment->begin, segment->end)) {
    return GiveUp();
  }
  *segment->calls.emplace_back(reinterpret_cast<uint8_t*>(call)) = kTestOpcode;
  segment->known_calls.insert(segment->calls.back());
}

CallPatcher::Segment* CallPatcher::SegmentFor(uintptr_t call) {
  for (Segment& segment : segments_) {
    if (call >= segment.begin && call < segment.end) return &segment;
  }
  const hooks::LoadedObject object = hooks::ObjectAt(call);
  const ElfW(Phdr)* code = object.SegmentOf(call);
  if (code == nullptr || (code->p_flags & (PF_R | PF_X)) != (PF_R | PF_X)) {
    return nullptr;
  }
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (module.loaded &&
        object.SegmentOf(module.address_in_object) != nullptr) {
      return &segments_.emplace_back(Segment{object,
                                             object.Begin(*code),
                                             object.End(*code),
                                             i,
                                             module.load_count,
                                             {},
                                             {}});
    }
  }
  return nullptr;
}

}  // namespace cerebro
