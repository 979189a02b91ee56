#include "engine/program/sandbox/sandbox.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "engine/program/sandbox/syscall_filter.h"

namespace cerebro::program {
namespace {

// Landlock's interface, which old headers lack.
constexpr int kCreateRuleset = 444;
constexpr int kAddRule = 445;
constexpr int kRestrictSelf = 446;
constexpr uint64_t kWriteFile = 1 << 1;
constexpr uint64_t kMakeDevices = 1 << 6 | 1 << 11;
constexpr uint64_t kRemoveAndMake = 0x1FF0;
constexpr uint64_t kMoveAcrossFolders = 1 << 13;
constexpr uint64_t kTruncate = 1 << 14;
constexpr uint64_t kScopeSignals = 1 << 1;
// The versions that have brought the last three.
constexpr int kMovesVersion = 2;
constexpr int kTruncateVersion = 3;
constexpr int kSignalsVersion = 6;

struct Ruleset {
  uint64_t file_rights;
  uint64_t network_rights;
  uint64_t scopes;
};

struct [[gnu::packed]] PathRule {
  uint64_t rights;
  int32_t descriptor;
};

// As large as an input can be.
constexpr rlim_t kMaxFileBytes = rlim_t{1} << 30;

absl::Status Refusal(absl::string_view why) {
  return absl::FailedPreconditionError(absl::StrCat(
      "the program cannot be kept from your files and the network: ", why,
      ". In a container or a virtual machine that you can throw away, pass "
      "-sandbox=0 to run it anyway"));
}

bool Allow(int ruleset, int descriptor, uint64_t rights) {
  constexpr int kBeneath = 1;
  const PathRule rule = {rights, descriptor};
  return syscall(kAddRule, ruleset, kBeneath, &rule, 0) == 0;
}

bool RestrictFiles(int folder, int version) {
  const uint64_t writing =
      kWriteFile | (version >= kTruncateVersion ? kTruncate : 0);
  const Ruleset rights = {
      writing | kRemoveAndMake |
          (version >= kMovesVersion ? kMoveAcrossFolders : 0),
      0, version >= kSignalsVersion ? kScopeSignals : 0};
  const auto ruleset =
      static_cast<int>(syscall(kCreateRuleset, &rights, sizeof(rights), 0));
  if (ruleset < 0) return false;
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/full"}) {
    const int descriptor = open(device, O_PATH | O_CLOEXEC);
    Allow(ruleset, descriptor, writing);
    close(descriptor);
  }
  return Allow(ruleset, folder, rights.file_rights & ~kMakeDevices) &&
         syscall(kRestrictSelf, ruleset, 0) == 0 && close(ruleset) == 0;
}

// Root keeps only the right to read all files.
bool DropCapabilities() {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[2] = {};
  if (syscall(SYS_capget, &header, sets) != 0) return false;
  const uint32_t kept =
      sets[0].effective & (1 << CAP_DAC_OVERRIDE | 1 << CAP_DAC_READ_SEARCH);
  sets[0] = {kept, kept, 0};
  sets[1] = {};
  return syscall(SYS_capset, &header, sets) == 0;
}

void LimitFiles() {
  rlimit size = {};
  getrlimit(RLIMIT_FSIZE, &size);
  size.rlim_cur = size.rlim_max = std::min(size.rlim_cur, kMaxFileBytes);
  setrlimit(RLIMIT_FSIZE, &size);
  const rlimit no_core_file = {};
  setrlimit(RLIMIT_CORE, &no_core_file);
}

}  // namespace

int Sandbox::LandlockVersion() {
  constexpr int kAskForVersion = 1;
  return std::max(
      0, static_cast<int>(syscall(kCreateRuleset, nullptr, 0, kAskForVersion)));
}

absl::Status Sandbox::Check() const {
  return wanted_ && version_ == 0 ? Refusal(
                                        "that takes Landlock, of Linux 5.13 or "
                                        "later, which is not to be had here")
                                  : absl::OkStatus();
}

absl::Status Sandbox::Enter(int folder) const {
  if (!wanted_ || version_ == 0) return Check();
  LimitFiles();
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !DropCapabilities() ||
      !RestrictFiles(folder, version_))
    return Refusal(absl::StrCat("Landlock fails (", strerror(errno), ")"));
  if (!FilterSystemCalls(version_ >= kTruncateVersion))
    return Refusal(absl::StrCat("seccomp fails (", strerror(errno), ")"));
  return absl::OkStatus();
}

absl::Status Sandbox::ConfineSignals() const {
  return !wanted_ || version_ >= kSignalsVersion || FilterSignals()
             ? absl::OkStatus()
             : Refusal(absl::StrCat("seccomp fails (", strerror(errno), ")"));
}

}  // namespace cerebro::program
