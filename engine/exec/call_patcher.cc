#include "engine/exec/call_patcher.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "engine/base/log.h"
#include "sancov-hooks/modules.h"
#include "sancov-hooks/sites.h"

namespace cerebro {

using hooks::idle_calls;

CallPatcher::CallPatcher(bool enabled) {
  idle_calls.are_noted = enabled && kCanReadMachineCode;
}

// The target may have protected its code again.
bool CallPatcher::Segment::MakeWritable() {
  const uintptr_t page = begin & -static_cast<uintptr_t>(getpagesize());
  return is_writable =
             is_writable || mprotect(reinterpret_cast<void*>(page), end - page,
                                     PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

// Or have rewritten it.
void CallPatcher::Segment::Restore(uintptr_t call, CodeUnit unit) {
  if (ReadAt<CodeUnit>(call) == kCallOff && MakeWritable())
    WriteCode(call, unit);
}

// Holds the loader's lock, so that no other thread unloads the code meanwhile.
void CallPatcher::Edit(absl::FunctionRef<void()> edit) {
  auto locked = [&] {
    std::erase_if(segments_, [](const Segment& segment) {
      const hooks::Module& module = hooks::GetModule(segment.module);
      return !module.loaded || module.load_count != segment.load_count;
    });
    for (Segment& segment : segments_) segment.is_writable = false;
    edit();
  };
  dl_iterate_phdr(
      [](dl_phdr_info*, size_t, void* work) {
        (*static_cast<decltype(locked)*>(work))();
        return 1;
      },
      &locked);
}

void CallPatcher::RemoveListedCalls() {
  int error = 0;
  Edit([&] {
    for (const uintptr_t return_address : idle_calls.listed) {
      if (error == 0 && !Remove(return_address)) error = errno;
    }
  });
  idle_calls.listed.Clear();
  if (error == 0) return;
  Log("INFO: patching out hook calls is off: the code cannot be made writable "
      "(%s)\n",
      strerror(error));
  RestoreCalls();
  idle_calls.are_noted = false;
}

// A hook's return address may follow something else than a call to it, as
// after a tail call. Such a site keeps its full count, and is not listed again.
bool CallPatcher::Remove(uintptr_t return_address) {
  const uintptr_t call = return_address - kCallSize;
  Segment* segment = SegmentFor(call);
  if (segment == nullptr || return_address > segment->end ||
      !hooks::IsCompareHook(FollowPlt(segment->object, CallTarget(call))) ||
      std::count(spared_.begin(), spared_.end(), return_address) > 0)
    return true;
  if (!segment->MakeWritable()) return false;
  segment->removed[call] = ReadAt<CodeUnit>(call);
  WriteCode(call, kCallOff);
  idle_calls.Forget(return_address);
  return has_removed_calls_ = true;
}

void CallPatcher::RestoreCalls() {
  for (const uintptr_t pc : idle_calls.listed) idle_calls.Forget(pc);
  idle_calls.listed.Clear();
  if (!std::exchange(has_removed_calls_, false)) return;
  Edit([&] {
    for (Segment& segment : segments_) {
      for (const auto& [call, unit] : segment.removed)
        segment.Restore(call, unit);
      segment.removed.clear();
    }
  });
}

void CallPatcher::Spare(std::vector<uintptr_t> return_addresses) {
  for (const uintptr_t pc : spared_) idle_calls.Forget(pc);
  spared_ = std::move(return_addresses);
  if (!has_removed_calls_) return;
  Edit([&] {
    for (Segment& segment : segments_) {
      for (const uintptr_t pc : spared_) {
        if (const auto entry = segment.removed.extract(pc - kCallSize))
          segment.Restore(entry.key(), entry.mapped());
      }
    }
  });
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
      Segment& added = segments_.emplace_back();
      added.object = object;
      added.begin = object.Begin(*code);
      added.end = object.End(*code);
      added.module = i;
      added.load_count = module.load_count;
      return &added;
    }
  }
  return nullptr;
}

}  // namespace cerebro
