#ifndef CEREBRO_ENGINE_GTEST_RUN_SUBJECT_H_
#define CEREBRO_ENGINE_GTEST_RUN_SUBJECT_H_

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/exec/trailer.h"
#include "engine/gtest/data/settings.h"
#include "engine/gtest/run/board.h"
#include "engine/gtest/values/versions.h"

namespace cerebro::gtest {

// One set of arguments.
struct Input {
  // What the values are decoded from.
  absl::string_view body() const { return BodyOf(bytes); }

  std::string bytes;  // A finding of -detect has a trailer.
  // If not 0, the number of an example that has no bytes: a domain or a
  // Fuzzable cannot be traced back from its values.
  size_t example = 0;
};

// The fuzz test that is running. There is one at a time, which the functions of
// abi.h serve.
class Subject {
 public:
  // What this process does with GoogleTest's results.
  enum class Role : uint8_t {
    kBystander,  // Leaves them to GoogleTest.
    kCollector,  // Adds them to the board's messages.
    kWorker,     // Notes the first failure, which ends it unless that is soft.
    kNarrator,   // Exits at a failure.
    kDeaf,
  };

  Subject(const internal::FuzzTest& test, const internal::Framework& framework,
          TestSettings settings, Board& board);
  ~Subject();

  static Subject& current() { return *current_; }
  static bool IsRunning() { return current_ != nullptr; }

  const internal::FuzzTest& test() const { return test_; }
  std::string name() const { return FullName(test_); }
  const TestSettings& settings() const { return settings_; }
  Board& board() const { return board_; }
  // Unless this is OK, nothing may be run.
  const absl::Status& status() const { return status_; }
  const Type& arguments() const { return types_.root(); }
  const Versions& versions() const { return versions_; }
  Value Decode(const Input& input) const {
    return versions_.Decode(input.body());
  }

  // Whether other processes can run the body, and whether they are helpers
  // rather than copies of this one.
  bool has_workers() const { return has_workers_; }
  bool restarts() const { return restarts_; }

  // Fails for one that is outside its bounds.
  absl::StatusOr<std::vector<Input>> Examples() const;

  // Adds a failure at the test's own line to the board's messages.
  void Fail(absl::string_view text) const;

  void SetRole(Role role);
  // Called with the arguments of the body, or of each call of a sequence.
  void SetListener(std::function<void(const internal::Node&)> listener) {
    listener_ = std::move(listener);
  }

  // These three run the test's code in this process, and return whether it has
  // neither failed nor, for the first, skipped. A fresh fixture needs no
  // SetUp().
  bool SetUp();
  bool RunHere(const Input& input);
  bool TearDown();
  // With notes, and with a fixture only if the arguments depend on it.
  void RunForNarration(const Input& input);

  // Has workers run `input` when the engine gives them `content`.
  void Translate(const std::string& content, std::string input) {
    translations_[content] = std::move(input);
  }

  // Of the last run in this process.
  bool was_skipped() const { return is_skipped_; }
  const Value& last_value() const { return value_; }

  // For the engine. A worker makes a shared fixture unless it has inherited
  // one.
  static void PrepareWorker();
  static int Target(const uint8_t* data, size_t size);
  // Once an assertion has failed, sends the log where the board says.
  static void FollowHeldOutput();

  // For the functions of abi.h, on any thread. The first returns whether the
  // process is to abort.
  bool OnResult(internal::Result result, const char* file, int line,
                const char* text);
  bool Begin(const internal::Node* values, uintptr_t caller);
  void Reject() { is_skipped_ = true; }
  void Count(internal::Tally kind, absl::string_view name, int line);

 private:
  void Run(absl::string_view bytes, size_t example);
  void Pass(absl::string_view bytes, void* fixture);
  void CountRun(absl::string_view bytes, size_t example);
  void PassExample(size_t number, void* fixture) const;
  // Returns whether `work` has not failed.
  bool Guard(absl::FunctionRef<void()> work);
  void OnWorkerFailure(const char* file, int line, const char* text);
  static void TearDownAtExit();
  static void LeaveAsHelper(int code, void* unused);

  static inline Subject* current_;

  const internal::FuzzTest& test_;
  const internal::Framework& framework_;
  const TestSettings settings_;
  Board& board_;
  const internal::Arguments arguments_;
  TypeTree types_;
  absl::Status status_;
  const Versions versions_;
  const bool restarts_;
  const bool has_workers_;
  absl::flat_hash_map<std::string, std::string> translations_;

  Role role_ = Role::kBystander;
  void* interception_ = nullptr;
  std::function<void(const internal::Node&)> listener_;
  void* fixture_ = nullptr;  // Unless it is fresh.
  pid_t fixture_owner_ = 0;
  bool is_setting_up_ = false;
  mutable bool has_warned_of_seeds_ = false;
  bool is_engine_in_place_ = false;

  Value value_;
  uintptr_t body_caller_ = 0;
  std::atomic<bool> is_skipped_ = false;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> has_ended_ = false;  // By a fatal failure.
  std::atomic<bool> has_results_ =
      false;  // Which GoogleTest has yet to forget.
  // Of the running input: a bit for each tally, and whether any is set.
  std::atomic<uint64_t> labels_[Tallies::kCapacity / 64] = {};
  std::atomic<bool> has_labels_ = false;
};

// Whether the program has coverage instrumentation.
bool IsInstrumented();

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_SUBJECT_H_
