#ifndef CEREBRO_ENGINE_GTEST_RUN_BOARD_H_
#define CEREBRO_ENGINE_GTEST_RUN_BOARD_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "cerebro/internal/abi.h"
#include "engine/gtest/run/tallies.h"

namespace cerebro::gtest {

// A failure or a skip, as GoogleTest is to report it.
struct Message {
  internal::Result result = internal::Result::kFailure;
  std::string file = {};  // Empty if it is not known.
  int line = 0;
  std::string text = {};
};

// Messages in shared memory. Any thread may add one, with no allocation. What
// does not fit is cut.
class MessageList {
 public:
  void Add(internal::Result result, absl::string_view file, int line,
           absl::string_view text);
  void Add(const Message& message) {
    Add(message.result, message.file, message.line, message.text);
  }
  size_t size() const { return count_; }
  void Clear() { count_ = 0; }
  std::vector<Message> Read() const;

 private:
  static constexpr size_t kCapacity = 64;
  struct Entry {
    internal::Result result;
    int line;
    size_t file_size;
    size_t text_size;
    char file[4096];
    char text[256 << 10];
  };

  std::atomic<size_t> count_;
  Entry entries_[kCapacity];
};

// What all processes of one test share. It starts as zeros.
struct Board {
  void SetArguments(const std::vector<std::string>& words);
  std::vector<std::string> Arguments() const;

  // How workers are to run their next inputs.
  size_t example;     // As in Input.
  bool is_soft;       // A failed assertion does not end the worker.
  bool is_searching;  // Skipped inputs may lead on.
  bool is_counting;
  // The engine's command line, for workers that are started afresh. Zeros
  // stand between the arguments.
  size_t arguments_size;
  char arguments[2 << 20];
  // If above 0, where the report of the first failed assertion is to go.
  int held_output;
  std::atomic<bool> is_holding;

  std::atomic<uint64_t> runs;
  std::atomic<uint64_t> skips;
  MessageList skip_reason;  // The first that was given.
  Tallies tallies;
  Samples samples;

  // The first assertion that a worker has failed.
  MessageList assertion;
  uintptr_t assertion_caller;  // Tells the lines of the body apart.

  MessageList messages;   // For GoogleTest.
  MessageList afterword;  // For the log, once those are out.
  int exit_code;
  bool fixture_has_threads;
  bool is_interrupted;
  bool has_error;  // In the set-up, so that there is nothing to count.
  // Of the delegate, if the test has one.
  bool has_begun;
  bool is_done;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_BOARD_H_
