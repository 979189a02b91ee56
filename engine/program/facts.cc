#include "engine/program/facts.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "engine/base/arena.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro::program {

// With -base_fuzzer there are two programs.
absl::StatusOr<Facts*> Facts::Open(const std::string& scratch) {
  const std::string path = JoinPath(scratch, "facts-" + Sha1(ExecutablePath()));
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  void* const memory =
      file >= 0 && ftruncate(file, sizeof(Facts)) == 0
          ? arena::MapAside(sizeof(Facts), PROT_READ | PROT_WRITE, MAP_SHARED,
                            file)
          : MAP_FAILED;
  if (memory == MAP_FAILED) return SystemError("cannot create", path);
  close(file);
  return static_cast<Facts*>(memory);
}

bool Facts::Text::Write(std::initializer_list<absl::string_view> parts) {
  State empty = kEmpty;
  if (state != kEmpty || !state.compare_exchange_strong(empty, kTaken))
    return false;
  size_t size = 0;
  for (const absl::string_view part : parts)
    size += part.copy(bytes + size, sizeof(bytes) - 1 - size);
  state = kWritten;
  return true;
}

void Facts::Note(Topic topic, std::initializer_list<absl::string_view> parts) {
  notes_[topic].Write(parts);
}

void Facts::LogNotes() {
  for (Text& note : notes_) {
    Text::State written = Text::kWritten;
    if (note.state.compare_exchange_strong(written, Text::kLogged))
      Log("%s\n", Printable(note.bytes));
  }
}

bool Facts::NoteComparison(bool agrees) {
  constexpr int kCostOfDifference = 8;
  constexpr int kMaxCredit = 32 * kCostOfDifference;
  if (!agrees) return (loop_credit_ -= kCostOfDifference) >= 0;
  if (loop_credit_ < kMaxCredit) ++loop_credit_;
  return true;
}

void Facts::StopLooping(absl::string_view why) {
  has_stopped_looping_ = true;
  Note(kForks,
       {"INFO: each input runs in a fork, which is slower, since ", why});
}

void Facts::AddLibrary(absl::string_view path) {
  for (Text& it : libraries_) {
    if (it.Write({path}) || (it.state == Text::kWritten && it.bytes == path))
      return;
  }
  StopLooping("the program loads too many libraries");
}

const char* Facts::library(size_t index) const {
  return index < kMaxLibraries && libraries_[index].state == Text::kWritten
             ? libraries_[index].bytes
             : nullptr;
}

}  // namespace cerebro::program
