#include "engine/exec/call_patcher.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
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
  active_ = this;
  idle_calls.on_urgent =
      enabled && kCanReadMachineCode ? RemoveUrgentCall : nullptr;
}

bool CallPatcher::Segment::IsLoaded() const {
  const hooks::Module& own = hooks::GetModule(module);
  return own.loaded && own.load_count == load_count;
}

// The target may have protected its code again.
bool CallPatcher::Segment::MakeWritable() {
  const uintptr_t page = begin & -static_cast<uintptr_t>(getpagesize());
  return is_writable =
             is_writable || syscall(SYS_mprotect, page, end - page,
                                    PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

// Or have rewritten it.
void CallPatcher::Segment::Restore(size_t first, size_t last) {
  const auto begin = removed.begin() + first;
  const auto is_on = [](const OffCall& it) { return !it.IsOff(); };
  const size_t last_no_op = std::clamp(no_ops, first, last);
  const absl::Span<const OffCall> calls(
      removed.data() + first,
      std::remove_if(begin, removed.begin() + last, is_on) - begin);
  if (!calls.empty() && MakeWritable()) {
    UndoNoOps(calls.subspan(0, last_no_op - first));
    for (const OffCall& call : calls) SwitchOn(call);
  }
  no_ops -= last_no_op - first;
  removed.erase(begin, removed.begin() + last);
}

// Holds the loader's lock, so that no other thread unloads the code meanwhile.
void CallPatcher::Edit(absl::FunctionRef<void()> edit) {
  auto locked = [&] {
    std::erase_if(segments_, [](const Segment& it) { return !it.IsLoaded(); });
    for (Segment& segment : segments_) segment.is_writable = false;
    edit();
    constexpr size_t kRoomForUrgentCalls = 256;
    for (Segment& segment : segments_) {
      if (segment.removed.capacity() <
          segment.removed.size() + kRoomForUrgentCalls)
        segment.removed.reserve(2 * segment.removed.size() +
                                kRoomForUrgentCalls);
    }
  };
  is_editing_ = true;
  dl_iterate_phdr(
      [](dl_phdr_info*, size_t, void* work) {
        (*static_cast<decltype(locked)*>(work))();
        return 1;
      },
      &locked);
  is_editing_ = false;
}

void CallPatcher::RemoveListedCalls() {
  idle_calls.overdue = 0;
  if (idle_calls.listed.size() == 0) return;
  int error = 0;
  Edit([&] {
    for (const uintptr_t return_address : idle_calls.listed) {
      Segment* segment = SegmentFor(return_address - kCallSize);
      if (error == 0 && segment != nullptr && !Remove(*segment, return_address))
        error = errno;
    }
  });
  idle_calls.listed.Clear();
  if (error == 0) return;
  Log("INFO: patching out hook calls is off: the code cannot be made writable "
      "(%s)\n",
      strerror(error));
  RestoreCalls();
  idle_calls.on_urgent = nullptr;
}

void CallPatcher::MakeNoOpsOfRemovedCalls() {
  next_no_ops_run_ = 2 * runs_;
  if (!has_removed_calls_) return;
  Edit([&] {
    for (Segment& segment : segments_) {
      if (segment.no_ops == segment.removed.size() || !segment.MakeWritable())
        continue;
      MakeNoOps(absl::MakeSpan(segment.removed).subspan(segment.no_ops));
      segment.no_ops = segment.removed.size();
    }
  });
}

// Runs inside the target, perhaps on a fiber's small stack. So it neither
// allocates, locks nor enters a sanitizer's interceptor. The code that it
// changes is running, and so stays loaded.
void CallPatcher::RemoveUrgentCall(uintptr_t return_address) {
  idle_calls.overdue = hooks::IdleCalls::kWorthAnEdit;
  CallPatcher& self = *active_;
  if (pthread_self() != self.thread_ || self.is_editing_.exchange(true)) return;
  Segment* segment = self.KnownSegmentFor(return_address - kCallSize);
  if (segment != nullptr && segment->IsLoaded() &&
      segment->removed.size() < segment->removed.capacity()) {
    const int old_errno = errno;
    segment->is_writable = false;
    self.Remove(*segment, return_address);
    errno = old_errno;
  }
  self.is_editing_ = false;
}

// A hook's return address may follow something else than a call to it, as
// after a tail call. Such a site keeps its full count, and is not listed again.
bool CallPatcher::Remove(Segment& segment, uintptr_t return_address) {
  const uintptr_t call = return_address - kCallSize;
  if (return_address > segment.end) return true;
  const uintptr_t target = CallTarget(call);
  if (target == 0 ||
      !(hooks::IsCompareHook(target) ||
        hooks::IsCompareHook(FollowPlt(segment.object, target))) ||
      std::count(spared_.begin(), spared_.end(), return_address) > 0)
    return true;
  if (!segment.MakeWritable()) return false;
  segment.removed.push_back(SwitchOff(call));
  idle_calls.Forget(return_address);
  return has_removed_calls_ = true;
}

void CallPatcher::RestoreCalls() {
  for (const uintptr_t pc : idle_calls.listed) idle_calls.Forget(pc);
  idle_calls.listed.Clear();
  idle_calls.overdue = 0;
  runs_ = 0;
  next_no_ops_run_ = kRunsUntilNoOps;
  if (!std::exchange(has_removed_calls_, false)) return;
  Edit([&] {
    for (Segment& segment : segments_)
      segment.Restore(0, segment.removed.size());
  });
}

void CallPatcher::Spare(std::vector<uintptr_t> return_addresses) {
  for (const uintptr_t pc : spared_) idle_calls.Forget(pc);
  spared_ = std::move(return_addresses);
  if (!has_removed_calls_ || spared_.empty()) return;
  Edit([&] {
    for (const uintptr_t pc : spared_) {
      const uintptr_t call = pc - kCallSize;
      Segment* segment = KnownSegmentFor(call);
      if (segment == nullptr || CallTarget(call) != 0) continue;
      const std::vector<OffCall>& removed = segment->removed;
      const size_t at = std::find_if(removed.begin(), removed.end(),
                                     [call](const OffCall& it) {
                                       return it.address == call;
                                     }) -
                        removed.begin();
      if (at < removed.size()) segment->Restore(at, at + 1);
    }
  });
}

CallPatcher::Segment* CallPatcher::KnownSegmentFor(uintptr_t call) {
  for (Segment& segment : segments_) {
    if (call >= segment.begin && call < segment.end) return &segment;
  }
  return nullptr;
}

CallPatcher::Segment* CallPatcher::SegmentFor(uintptr_t call) {
  if (Segment* known = KnownSegmentFor(call)) return known;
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
