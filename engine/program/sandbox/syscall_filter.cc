#include "engine/program/sandbox/syscall_filter.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace cerebro::program {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr uint32_t kArchitecture = 0;
#endif

// Old headers lack these. They are the same on all processors.
constexpr uint32_t kSendSignalByDescriptor = 424;
constexpr uint32_t kSetUpRing = 425;
constexpr uint32_t kOpenWithStruct = 437;
constexpr uint32_t kFirstUnknown = 452;

using Numbers = std::initializer_list<uint32_t>;

// Allows what no rule names. An `error` of 0 has a call succeed and do nothing.
class Filter {
 public:
  Filter() {
    Load(offsetof(seccomp_data, arch));
    Jump(BPF_JEQ, kArchitecture, 1, 0);
    Fail(ENOSYS);
    Load(offsetof(seccomp_data, nr));
    Jump(BPF_JGE, kFirstUnknown, 0, 1);
    Fail(ENOSYS);
  }

  void Refuse(Numbers calls, int error) {
    for (const uint32_t call : calls) {
      Jump(BPF_JEQ, call, 0, 1);
      Fail(error);
    }
  }

  // Refuses a call unless its argument, with the bits of `mask`, is `allowed`.
  void Limit(Numbers calls, size_t argument, Numbers allowed, int error,
             uint32_t mask = UINT32_MAX) {
    for (const uint32_t call : calls) {
      size_t left = allowed.size();
      Jump(BPF_JEQ, call, 0, left + 4);
      Load(offsetof(seccomp_data, args) + argument * sizeof(uint64_t));
      code_.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask));
      for (const uint32_t value : allowed) Jump(BPF_JEQ, value, left--, 0);
      Fail(error);
      Allow();
    }
  }

  bool Install() {
    Allow();
    const sock_fprog program = {static_cast<uint16_t>(code_.size()),
                                code_.data()};
    if (kArchitecture == 0) errno = ENOSYS;
    return kArchitecture != 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                   SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
  }

 private:
  void Load(uint32_t offset) {
    code_.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset));
  }
  void Jump(uint16_t test, uint32_t value, uint8_t if_so, uint8_t if_not) {
    code_.push_back(
        {static_cast<uint16_t>(BPF_JMP | test | BPF_K), if_so, if_not, value});
  }
  void Fail(uint32_t error) {
    code_.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  }
  void Allow() {
    code_.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }

  std::vector<sock_filter> code_;
};

}  // namespace

bool FilterSystemCalls(bool has_truncate_right) {
  constexpr uint32_t kSocketType = 0xF;
  constexpr uint32_t kGetTerminal2 = 0x802C542A;
  Filter filter;
  filter.Refuse({SYS_socket, SYS_connect, SYS_bind}, EACCES);
  // A pair for datagrams could send them anywhere.
  filter.Limit({SYS_socketpair}, 1, {SOCK_STREAM, SOCK_SEQPACKET}, EACCES,
               kSocketType);
  filter.Refuse({kSetUpRing, kOpenWithStruct}, ENOSYS);
  // A filter cannot see whose file it is, and archivers expect these to work.
  filter.Refuse({SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat,
                 SYS_utimensat, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
                 SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr},
                0);
  filter.Limit({SYS_ioctl}, 1,
               {TCGETS, kGetTerminal2, TIOCGWINSZ, TIOCGPGRP, FIONREAD, FIONBIO,
                FIOCLEX, FIONCLEX},
               ENOTTY);
  filter.Refuse(
      {SYS_shmget,      SYS_shmat,      SYS_shmctl,      SYS_msgget,
       SYS_msgsnd,      SYS_msgrcv,     SYS_msgctl,      SYS_semget,
       SYS_semop,       SYS_semtimedop, SYS_semctl,      SYS_mq_open,
       SYS_mq_unlink,   SYS_add_key,    SYS_request_key, SYS_keyctl,
       SYS_setpriority, SYS_ioprio_set, SYS_bpf,         SYS_perf_event_open},
      EPERM);
  filter.Limit({SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setattr,
                SYS_sched_setparam, SYS_sched_setscheduler},
               0, {0}, EPERM);
  const auto keep_from_truncating = [&](uint32_t call, size_t argument) {
    if (has_truncate_right) return;
    filter.Limit(
        {call}, argument,
        {O_RDONLY, O_WRONLY, O_RDWR, O_WRONLY | O_TRUNC, O_RDWR | O_TRUNC},
        EACCES, O_ACCMODE | O_TRUNC);
  };
  keep_from_truncating(SYS_openat, 2);
  if (!has_truncate_right)
    filter.Refuse({SYS_truncate, SYS_open_by_handle_at}, EACCES);
#ifdef SYS_open
  keep_from_truncating(SYS_open, 1);
  filter.Refuse(
      {SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat},
      0);
#endif
  return filter.Install();
}

bool FilterSignals() {
  Filter filter;
  filter.Limit({SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo,
                SYS_rt_tgsigqueueinfo},
               0, {static_cast<uint32_t>(syscall(SYS_getpid))}, EPERM);
  filter.Refuse({kSendSignalByDescriptor}, EPERM);
  return filter.Install();
}

}  // namespace cerebro::program
