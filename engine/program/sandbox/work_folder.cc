#include "engine/program/sandbox/work_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <ctime>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/files.h"
#include "engine/base/scratch.h"

namespace cerebro::program {
namespace {

// Each costs time in every run that writes a file.
constexpr size_t kMaxLinks = 512;
constexpr time_t kNeverRead = 1;

int64_t Nanos(timespec time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

// Where there are too many, those that the arguments name come first.
WorkFolder::Plan::Plan(std::string scratch_path, const Invocation& invocation)
    : scratch(std::move(scratch_path)), input_name(invocation.input_name()) {
  const std::string here = CurrentDirectory();
  const std::string words = absl::StrJoin(invocation.arguments(), " ");
  std::vector<std::string> names;
  const int folder = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  ForEachEntry(folder,
               [&](const dirent64& it) { names.emplace_back(it.d_name); });
  close(folder);
  std::ranges::sort(names);
  const auto others = std::ranges::stable_partition(
      names,
      [&](const std::string& it) { return absl::StrContains(words, it); });
  const auto is_finding = [](const std::string& it) {
    return IsSha1(it.substr(it.rfind('-') + 1));
  };
  names.erase(std::remove_if(others.begin(), others.end(), is_finding),
              names.end());
  names.resize(std::min(names.size(), kMaxLinks));
  for (const std::string& name : names) links[name] = JoinPath(here, name);
  links.erase(input_name);
}

absl::StatusOr<std::unique_ptr<WorkFolder>> WorkFolder::Claim(
    const Plan& plan) {
  for (int number = 0;; ++number) {
    const std::string path = JoinPath(plan.scratch, absl::StrCat(number));
    mkdir(path.c_str(), 0700);
    const int folder =
        MoveOutOfTheWay(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder < 0) return SystemError("cannot create", path);
    if (flock(folder, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return SystemError("cannot lock", path);
      close(folder);
      continue;
    }
    std::unique_ptr<WorkFolder> it(new WorkFolder(plan, path, folder));
    it->Refill();
    const timespec times[] = {{kNeverRead, 0}, {0, UTIME_OMIT}};
    struct statvfs system = {};
    it->can_tell_reads_ = futimens(it->input_, times) == 0 &&
                          fstatvfs(folder, &system) == 0 &&
                          (system.f_flag & ST_NOATIME) == 0;
    return it;
  }
}

// No sanitizer and no tap of -detect is to see these calls.
absl::Status WorkFolder::PutInput(absl::string_view input) {
  for (size_t done = 0; done < input.size();) {
    const long size = syscall(SYS_pwrite64, input_, input.data() + done,
                              input.size() - done, done);
    if (size <= 0 && errno != EINTR)
      return SystemError("cannot write the input in", path_);
    done += std::max(0L, size);
  }
  return syscall(SYS_ftruncate, input_, input.size()) == 0
             ? absl::OkStatus()
             : SystemError("cannot write the input in", path_);
}

bool WorkFolder::WasInputRead() const {
  struct stat input = {};
  return !can_tell_reads_ || fstat(input_, &input) != 0 ||
         input.st_atime != kNeverRead;
}

// A change within the same tick of the clock would leave the time as it is.
void WorkFolder::Tidy() {
  constexpr int64_t kTickNanos = 20'000'000;
  struct stat folder = {};
  syscall(SYS_fstat, folder_, &folder);
  const int64_t changed = Nanos(folder.st_ctim);
  if (changed == tidy_nanos_) return;
  timespec now = {};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  tidy_nanos_ = Nanos(now) - changed > kTickNanos ? changed : -1;
  Refill();
}

// A file that replaces a link may get its number.
bool WorkFolder::IsInOrder(const dirent64& entry) {
  const absl::string_view name = entry.d_name;
  const ino_t inode = entry.d_ino;
  if (name == plan_.input_name) return inode == input_inode_;
  if (const auto good = good_links_.find(name); good != good_links_.end() &&
                                                good->second == inode &&
                                                entry.d_type == DT_LNK)
    return true;
  const auto link = plan_.links.find(name);
  if (link == plan_.links.end()) return false;
  char target[PATH_MAX];
  const ssize_t size =
      readlinkat(folder_, link->first.c_str(), target, sizeof(target));
  if (size < 0 || absl::string_view(target, size) != link->second) return false;
  good_links_[name] = inode;
  return true;
}

void WorkFolder::Refill() {
  size_t links = 0;
  bool has_input = false;
  ForEachEntry(folder_, [&](const dirent64& entry) {
    const char* const name = entry.d_name;
    if (!IsInOrder(entry)) return RemoveTree(folder_, name);
    has_input |= name == plan_.input_name;
    links += name != plan_.input_name;
  });
  if (links < plan_.links.size()) {
    for (const auto& [name, target] : plan_.links) {
      // It fails for those that are there.
      [[maybe_unused]] const int ignored =
          symlinkat(target.c_str(), folder_, name.c_str());
    }
  }
  if (has_input) return;
  syscall(SYS_close, input_);
  input_ =
      MoveOutOfTheWay(openat(folder_, plan_.input_name.c_str(),
                             O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  struct stat input = {};
  fstat(input_, &input);
  input_inode_ = input.st_ino;
}

}  // namespace cerebro::program
