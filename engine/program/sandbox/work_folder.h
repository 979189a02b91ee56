#ifndef CEREBRO_ENGINE_PROGRAM_SANDBOX_WORK_FOLDER_H_
#define CEREBRO_ENGINE_PROGRAM_SANDBOX_WORK_FOLDER_H_

#include <dirent.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/program/invocation.h"

namespace cerebro::program {

// The folder in which the program runs, and the only one that it may write in.
// It holds the input, and links to the entries of the user's folder, so that
// relative paths can be read.
class WorkFolder {
 public:
  // What all work folders of a run are like.
  struct Plan {
    // For the current directory.
    Plan(std::string scratch, const Invocation& invocation);

    std::string scratch;
    std::string input_name;
    absl::flat_hash_map<std::string, std::string> links;  // By name.
  };

  // Takes a folder that no other process has, for as long as this one or a fork
  // of it lives. `plan` must outlive it.
  static absl::StatusOr<std::unique_ptr<WorkFolder>> Claim(const Plan& plan);

  absl::Status PutInput(absl::string_view input);
  // Whether the input's file has been read, if that can be told.
  bool WasInputRead() const;
  // Undoes what a run has done to the folder.
  void Tidy();

  const std::string& path() const { return path_; }
  int descriptor() const { return folder_; }

 private:
  WorkFolder(const Plan& plan, std::string path, int folder)
      : plan_(plan), path_(std::move(path)), folder_(folder) {}

  bool IsInOrder(const dirent64& entry);
  void Refill();

  const Plan& plan_;
  const std::string path_;
  const int folder_;
  int input_ = -1;
  ino_t input_inode_ = 0;
  bool can_tell_reads_ = false;
  absl::flat_hash_map<std::string, ino_t> good_links_;
  int64_t tidy_nanos_ = -1;  // It is tidy while that is its time of change.
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_SANDBOX_WORK_FOLDER_H_
