#ifndef CEREBRO_ENGINE_PROGRAM_FACTS_H_
#define CEREBRO_ENGINE_PROGRAM_FACTS_H_

#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/base/clock.h"

namespace cerebro::program {

// What any process of a run has learned of the program. It lies in a file that
// they all map, and starts as zeros.
class Facts {
 public:
  enum Topic : uint8_t { kForks, kSomeForks, kRefusedWrite, kDetect, kTopics };

  static absl::StatusOr<Facts*> Open(const std::string& scratch);

  // Keeps the first line on each topic for the log. Allocates nothing.
  void Note(Topic topic, std::initializer_list<absl::string_view> parts);
  void LogNotes();

  // `why` follows "since".
  void StopLooping(absl::string_view why);
  bool may_loop() const { return !has_stopped_looping_; }

  // Counts a comparison of the loop with a fork. Returns false once they differ
  // too often: a run that reads unwritten memory may differ by itself.
  bool NoteComparison(bool agrees);

  // Those that the program loads, in the order in which workers have to.
  void AddLibrary(absl::string_view path);
  // Null past the last.
  const char* library(size_t index) const;

  std::atomic<bool> has_read_input;
  std::atomic<bool> has_diverted;  // See sandbox/diversion.h.
  // See pacer.h: the time of slow runs that were waited for, and since when.
  std::atomic<Ticks> overrun;
  std::atomic<Ticks> start;

 private:
  static constexpr size_t kMaxLibraries = 256;

  // Written once.
  struct Text {
    enum State : uint8_t { kEmpty, kTaken, kWritten, kLogged };

    // Returns false if it has been taken.
    bool Write(std::initializer_list<absl::string_view> parts);

    std::atomic<State> state;
    char bytes[PATH_MAX];
  };

  std::atomic<bool> has_stopped_looping_;
  std::atomic<int> loop_credit_;
  Text notes_[kTopics];
  Text libraries_[kMaxLibraries];
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_FACTS_H_
