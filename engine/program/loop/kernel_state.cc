#include "engine/program/loop/kernel_state.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <csignal>
#include <utility>

#include "engine/base/arena.h"
#include "engine/heap/divert.h"
#include "engine/process/children.h"
#include "engine/program/libc.h"
#include "engine/program/main_call.h"

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

using cerebro::program::is_in_main;

struct Mapping {
  char* begin;
  char* end;
};
using KernelAction = std::array<uint64_t, 4>;

void (*give_up)(const char*);
int (*set_action)(int, const struct sigaction*, struct sigaction*);

std::array<Mapping, 1024> mappings;
size_t mapping_count;
uint64_t changed_signals;
KernelAction actions[NSIG];
uint64_t signal_mask;
stack_t signal_stack;
bool has_changed_stack;
mode_t file_mask;

Mapping MappingOf(void* address, size_t size) {
  const size_t page = getpagesize();
  char* const begin = static_cast<char*>(address);
  return {begin, begin + (size + page - 1) / page * page};
}

void NeedRoom() {
  if (is_in_main && mapping_count + 2 > mappings.size())
    give_up("maps very many ranges");
}

void Forget(Mapping gone) {
  for (size_t i = mapping_count; i-- > 0;) {
    const Mapping it = mappings[i];
    if (it.end <= gone.begin || gone.end <= it.begin) continue;
    mappings[i] = mappings[--mapping_count];
    if (it.begin < gone.begin)
      mappings[mapping_count++] = {it.begin, gone.begin};
    if (gone.end < it.end) mappings[mapping_count++] = {gone.end, it.end};
  }
}

void* Remember(long result, size_t size) {
  void* const address = reinterpret_cast<void*>(result);
  if (is_in_main && address != MAP_FAILED) {
    Forget(MappingOf(address, size));
    mappings[mapping_count++] = MappingOf(address, size);
  }
  return address;
}

void* Map(void* hint, size_t size, int access, int flags, int descriptor,
          off_t offset) {
  const bool is_engines = cerebro::arena::IsAside(hint);
  if (!is_engines) NeedRoom();
  const long result =
      syscall(SYS_mmap, hint, size, access, flags, descriptor, offset);
  return is_engines ? reinterpret_cast<void*>(result) : Remember(result, size);
}

int Unmap(void* address, size_t size) {
  if (!cerebro::arena::IsAside(address)) NeedRoom();
  const auto result = static_cast<int>(syscall(SYS_munmap, address, size));
  if (result == 0) Forget(MappingOf(address, size));
  return result;
}

void* Remap(void* old, size_t old_size, size_t size, int flags, void* wanted) {
  NeedRoom();
  const long result = syscall(SYS_mremap, old, old_size, size, flags, wanted);
  if (result != -1) Forget(MappingOf(old, old_size));
  return Remember(result, size);
}

int SetAction(int number, const struct sigaction* action,
              struct sigaction* old) {
  if (number <= 0 || number >= NSIG) return errno = EINVAL, -1;
  const uint64_t bit = uint64_t{1} << (number - 1);
  const bool is_untouched = is_in_main && (changed_signals & bit) == 0;
  if (is_untouched && action != nullptr) {
    changed_signals |= bit;
    syscall(SYS_rt_sigaction, number, nullptr, &actions[number],
            sizeof(signal_mask));
  }
  const int result = set_action(number, action, old);
  if (is_untouched && old != nullptr &&
      std::ranges::count(cerebro::program::kRequests, number) > 0)
    *old = {};
  return result;
}

int SetSignalStack(const stack_t* stack, stack_t* old) {
  if (is_in_main && stack != nullptr && !std::exchange(has_changed_stack, true))
    syscall(SYS_sigaltstack, nullptr, &signal_stack);
  return static_cast<int>(syscall(SYS_sigaltstack, stack, old));
}

// The engine would take most for a request of the user's.
int Kill(pid_t pid, int number) {
  if (is_in_main && number != 0 && number != SIGCHLD &&
      !cerebro::IsCrashSignal(number))
    give_up("sends a signal");
  return static_cast<int>(syscall(SYS_kill, pid, number));
}

int Raise(int number) {
  if (is_in_main && !cerebro::IsCrashSignal(number)) give_up("sends a signal");
  return static_cast<int>(syscall(SYS_tgkill, getpid(), getpid(), number));
}

// A worker does none of these itself.
[[noreturn]] void GiveUp(const char* deed) {
  give_up(deed);
  __builtin_unreachable();
}
void StartThread() { GiveUp("starts a thread"); }
void StartProcess() { GiveUp("starts another process"); }
void ChangeProcess() { GiveUp("changes its process for good"); }

// ASan has made a record of a thread before libc is called.
bool Forbid(std::initializer_list<const char*> names, void (*replacement)()) {
  return std::ranges::all_of(names, [&](const char* name) {
    const uintptr_t own =
        replacement == StartThread
            ? cerebro::seam::Find(
                  (std::string("__interceptor_") + name).c_str())
            : 0;
    return cerebro::program::ReplaceInLibc(name, replacement) &&
           (own == 0 ||
            cerebro::Redirect(own, cerebro::kLeastFunctionRoom,
                              reinterpret_cast<uintptr_t>(replacement)));
  });
}

}  // namespace
}  // namespace fuzzer

namespace cerebro::program {

using namespace fuzzer;  // NOLINT(google-build-using-namespace)

bool WatchKernelState(void (*chosen)(const char*)) {
  give_up = chosen;
  set_action = FindInLibc<std::remove_pointer_t<decltype(set_action)>>(
      "__libc_sigaction");
  umask(file_mask = umask(0));
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &signal_mask,
          sizeof(signal_mask));
  const bool is_patched =
      set_action != nullptr && ReplaceInLibc("mmap64", Map) &&
      ReplaceInLibc("munmap", Unmap) && ReplaceInLibc("mremap", Remap) &&
      ReplaceInLibc("sigaction", SetAction) && ReplaceInLibc("kill", Kill) &&
      ReplaceInLibc("raise", Raise) &&
      ReplaceInLibc("sigaltstack", SetSignalStack) &&
      Forbid({"pthread_create"}, StartThread) &&
      Forbid({"fork", "_Fork", "vfork", "clone", "posix_spawn", "posix_spawnp",
              "execve", "execveat", "fexecve"},
             StartProcess) &&
      Forbid({"setrlimit64", "setuid", "setreuid", "setresuid", "setgid",
              "setregid", "setresgid", "chroot", "unshare", "timer_create"},
             ChangeProcess);
  dlerror();  // Or the program would see it.
  return is_patched;
}

// The program's handlers go before a signal that it has blocked can arrive.
void RestoreKernelState() {
  constexpr itimerval kNoAlarm = {};
  syscall(SYS_setitimer, ITIMER_REAL, &kNoAlarm, nullptr);
  for (; changed_signals != 0; changed_signals &= changed_signals - 1) {
    const int number = std::countr_zero(changed_signals) + 1;
    if (number == SIGPROF || number == SIGVTALRM)
      syscall(SYS_setitimer, number == SIGPROF ? ITIMER_PROF : ITIMER_VIRTUAL,
              &kNoAlarm, nullptr);
    syscall(SYS_rt_sigaction, number, &actions[number], nullptr,
            sizeof(signal_mask));
  }
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &signal_mask, nullptr,
          sizeof(signal_mask));
  if (std::exchange(has_changed_stack, false))
    syscall(SYS_sigaltstack, &signal_stack, nullptr);
  umask(file_mask);
  while (mapping_count > 0) {
    const Mapping last = mappings[mapping_count - 1];
    munmap(last.begin, last.end - last.begin);
    Forget(last);
  }
}

}  // namespace cerebro::program
