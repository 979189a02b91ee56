#include "engine/run_dir/directory.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

// A POSIX lock: it works over NFS, ends with this process, and is not passed on
// to a worker or to anything that the target starts.
absl::StatusOr<int> Lock(const std::string& directory) {
  const std::string path = JoinPath(directory, kLockFile);
  const int lock = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) return SystemError("cannot write", path);
  struct flock whole = {};
  whole.l_type = F_WRLCK;
  if (fcntl(lock, F_SETLK, &whole) == 0) return lock;
  if (errno != EACCES && errno != EAGAIN) {
    Log("WARNING: %s; make sure that no other run uses this folder\n",
        SystemError("cannot lock", path).message());
    return lock;
  }
  fcntl(lock, F_GETLK, &whole);
  close(lock);
  return absl::FailedPreconditionError(absl::StrCat(
      "'", Printable(directory), "' is in use by another run",
      whole.l_pid > 0 ? absl::StrCat(" (process ", whole.l_pid, ")") : "",
      "; give each run its own run directory. They can share a corpus folder"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<RunDirectory>> RunDirectory::Open(
    const std::string& path) {
  const std::string absolute = AbsolutePath(path);
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(absolute));
  if (!LooksLikeRunDirectory(absolute)) {
    CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(absolute));
    // Another run may have begun in the meantime.
    if (!listing.files.empty() && !LooksLikeRunDirectory(absolute)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", Printable(path),
          "' holds files, but no run; name a new or empty folder"));
    }
  }
  CEREBRO_ASSIGN_OR_RETURN(lock, Lock(absolute));
  std::unique_ptr<RunDirectory> directory(new RunDirectory(absolute, lock));
  CEREBRO_RETURN_IF_ERROR(directory->ReadPast());
  return directory;
}

RunDirectory::~RunDirectory() { close(lock_); }

absl::Status RunDirectory::ReadPast() {
  for (const char* name : {RunInfo::kFile, StatsSample::kFile, kSeedsFolder}) {
    past_.exists |= KindOfPath(JoinPath(path_, name)) != PathKind::kMissing;
  }
  std::vector<std::string> problems;
  if (past_.exists) {
    CEREBRO_ASSIGN_OR_RETURN(info, ReadRunInfo(path_, problems));
    past_.info = std::move(info);
  }
  for (const char* folder : {kSeedsFolder, kFindingsFolder}) {
    CEREBRO_RETURN_IF_ERROR(CreateDirectories(JoinPath(path_, folder)));
  }
  if (!past_.exists) return absl::OkStatus();

  past_.stats = ReadRecords<StatsSample>(path_, problems);
  // New lines must not be joined to a cut one.
  Write(StatsSample::kFile, FormatRecords(past_.stats));
  past_.findings = ReadRecords<FindingRecord>(path_, problems);
  past_.queue = ReadRecords<QueueEntry>(path_, problems);
  CheckSeeds(problems);
  for (const std::string& problem : problems) {
    Log("WARNING: %s. The run goes on with the rest.\n", problem);
  }
  return absl::OkStatus();
}

// A damaged seed may still be a useful one, so it gets its new name.
void RunDirectory::CheckSeeds(std::vector<std::string>& problems) {
  const std::string folder = JoinPath(path_, kSeedsFolder);
  const FileListing listing = ListFiles(folder).value_or(FileListing());
  size_t damaged = 0;
  for (const FileEntry& file : listing.files) {
    const std::string name = NameOf(file.path);
    const std::string sha1 = IsSha1(name) ? Sha1OfFile(file.path) : "";
    if (sha1.empty() || sha1 == name) continue;
    rename(file.path.c_str(), JoinPath(folder, sha1).c_str());
    ++damaged;
  }
  past_.seed_count = listing.files.size();
  if (damaged > 0) {
    problems.push_back(
        absl::StrCat(damaged, " of the seeds in '", Printable(folder),
                     "' are damaged, and are tried as they are"));
  }
  std::set<std::string> queued;  // Seeds can be equal.
  for (const QueueEntry& entry : past_.queue) queued.insert(entry.sha1);
  if (past_.info.state == "stopped" && past_.seed_count < queued.size()) {
    problems.push_back(absl::StrCat(queued.size() - past_.seed_count,
                                    " seeds are missing from '",
                                    Printable(folder), "'"));
  }
}

void RunDirectory::Write(const std::string& name, std::string content) {
  const absl::Status status =
      WriteFileAtomically(JoinPath(path_, name), content);
  unwritten_.erase(name);
  if (status.ok()) return;
  unwritten_[name] = std::move(content);
  Warn(status);
}

void RunDirectory::WriteDurably(const std::string& name, std::string content) {
  Write(name, std::move(content));
  const std::string path = JoinPath(path_, name);
  for (const std::string& part : {path, DirectoryOf(path)}) {
    const int file = open(part.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    fsync(file);
    close(file);
  }
}

void RunDirectory::Remove(const std::string& name) {
  unwritten_.erase(name);
  // What takes its place may be among the unwritten.
  if (unwritten_.empty()) unlink(JoinPath(path_, name).c_str());
}

void RunDirectory::AppendStats(const StatsSample& sample) {
  const auto whole = unwritten_.find(StatsSample::kFile);
  AppendRecord(sample,
               whole != unwritten_.end() ? whole->second : unwritten_stats_);
  if (const absl::Status status = FlushStats(); !status.ok()) Warn(status);
}

absl::Status RunDirectory::FlushStats() {
  if (unwritten_stats_.empty()) return absl::OkStatus();
  const std::string path = JoinPath(path_, StatsSample::kFile);
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return SystemError("cannot write", path);
  const off_t size = lseek(file, 0, SEEK_END);
  absl::Status status;
  if (WriteAll(file, unwritten_stats_)) {
    unwritten_stats_.clear();
  } else {
    status = SystemError("cannot write", path);
    // If this fails too, readers skip the cut line.
    [[maybe_unused]] const int ignored = ftruncate(file, size);
  }
  close(file);
  return status;
}

bool RunDirectory::Flush() {
  std::erase_if(unwritten_, [this](const auto& entry) {
    const std::string path = JoinPath(path_, entry.first);
    return CreateDirectories(DirectoryOf(path)).ok() &&
           WriteFileAtomically(path, entry.second).ok();
  });
  if (!FlushStats().ok() || !unwritten_.empty()) return false;
  if (std::exchange(has_warned_, false)) {
    Log("INFO: the run directory can be written again, and is up to date\n");
  }
  return true;
}

void RunDirectory::Warn(const absl::Status& problem) {
  if (std::exchange(has_warned_, true)) return;
  Log("WARNING: %s. The run goes on, and keeps its records in memory until the "
      "run directory can be written again.\n",
      problem.message());
}

}  // namespace cerebro
