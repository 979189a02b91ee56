#include "engine/gtest/run/subject.h"

#include <unistd.h>
#include <unwind.h>

#include <bit>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/crash_handlers.h"
#include "engine/exec/crash_notes.h"
#include "engine/gtest/run/death_tests.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/values/delivery.h"
#include "engine/gtest/values/drafts.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/listing.h"
#include "engine/process/exit_status.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace gtest {
namespace {

using internal::FuzzTest;
using internal::Result;

// In the order of the source.
std::vector<const internal::ExampleList*> ListsOf(const FuzzTest& test) {
  std::vector<const internal::ExampleList*> lists;
  for (const auto* list = test.examples; list != nullptr; list = list->next)
    lists.insert(lists.begin(), list);
  return lists;
}

// Where this thread is in the function that was called from the one that holds
// `caller`; 0 if that is not on its stack.
uintptr_t PlaceBelow(uintptr_t caller) {
  struct Walk {
    uintptr_t function;
    uintptr_t below = 0;
    uintptr_t found = 0;
  } walk = {reinterpret_cast<uintptr_t>(
      _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(caller)))};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* argument) {
        Walk& it = *static_cast<Walk*>(argument);
        if (_Unwind_GetRegionStart(frame) == it.function) it.found = it.below;
        it.below = _Unwind_GetIP(frame);
        return it.found == 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.found;
}

}  // namespace

Subject::Subject(const FuzzTest& test, const internal::Framework& framework,
                 TestSettings settings, Board& board)
    : test_(test),
      framework_(framework),
      settings_(std::move(settings)),
      board_(board),
      arguments_(test.prepare(test)),
      types_(*arguments_.shape),
      status_(types_.status()),
      versions_(types_),
      restarts_(ThisHelper() && !CanFork()),
      has_workers_(restarts_ || CanFork()) {
  current_ = this;
  if (!status_.ok()) return;
  const absl::Status suggested = types_.AddSuggestions();
  if (!test.is_of_fuzztest) {
    status_ = suggested;
  } else if (!suggested.ok() && !IsRestartedByEngine()) {
    Log("WARNING: %s: %s\n", name(), suggested.message());
  }
}

Subject::~Subject() {
  SetRole(Role::kBystander);
  current_ = nullptr;
}

absl::StatusOr<std::vector<Input>> Subject::Examples() const {
  internal::Draft all;
  for (const auto* list : ListsOf(test_))
    list->write(arguments_.context, fixture_, &all);
  std::vector<Input> inputs;
  for (const internal::Draft& draft : all.parts) {
    const size_t number = &draft - all.parts.data() + 1;
    const std::optional<Value> value = ValueOf(arguments(), draft);
    Input input = {value ? Encode(arguments(), *value) : "",
                   value ? 0 : number};
    if (value ? Decode(input) == *value
              : !test_.is_of_fuzztest || !IsStranger(arguments(), draft)) {
      inputs.push_back(std::move(input));
    } else if (!test_.is_of_fuzztest) {
      return absl::InvalidArgumentError(absl::StrCat(
          "example ", number, " of ", name(),
          " is outside what its parameters allow; change it, or their types:\n",
          List(Listing::kForFailure, test_, arguments(), *value, nullptr)));
    } else if (!std::exchange(has_warned_of_seeds_, true)) {
      Log("WARNING: seed %d of %s is outside its domains. Such seeds are left "
          "out.\n",
          number, name());
    }
  }
  return inputs;
}

void Subject::Fail(absl::string_view text) const {
  board_.messages.Add(Result::kFailure, test_.file, test_.line, text);
}

void Subject::SetRole(Role role) {
  role_ = role;
  if (role != Role::kBystander && interception_ == nullptr) {
    interception_ = framework_.intercept();
  } else if (role == Role::kBystander && interception_ != nullptr) {
    framework_.release(std::exchange(interception_, nullptr));
  }
}

bool Subject::Guard(absl::FunctionRef<void()> work) {
  is_skipped_ = has_failed_ = has_ended_ = false;
  // A debugger is to stop where an exception is thrown.
  if (role_ == Role::kBystander) {
    work();
    return !framework_.has_ended();
  }
  framework_.guard(
      [](void* context) { (*static_cast<decltype(work)*>(context))(); }, &work);
  return !has_failed_;
}

bool Subject::SetUp() {
  if (test_.lifetime == FuzzTest::kFresh) return true;
  is_setting_up_ = true;
  const bool has_passed = Guard([this] { fixture_ = test_.set_up(); });
  is_setting_up_ = false;
  fixture_owner_ = getpid();
  return (has_passed || (role_ != Role::kBystander && !has_ended_)) &&
         !is_skipped_;
}

bool Subject::TearDown() {
  if (fixture_ == nullptr) return true;
  return Guard([this] { test_.tear_down(std::exchange(fixture_, nullptr)); });
}

bool Subject::RunHere(const Input& input) {
  return Guard([&] { Run(input.body(), input.example); });
}

void Subject::RunForNarration(const Input& input) {
  is_skipped_ = has_failed_ = has_ended_ = false;
  Pass(input.body(), test_.parameters == nullptr ? test_.set_up() : nullptr);
}

void Subject::Run(absl::string_view bytes, size_t example) {
  const bool is_fresh = test_.lifetime == FuzzTest::kFresh;
  if (board_.is_counting) board_.runs.fetch_add(1, std::memory_order_relaxed);
  void* const fixture = is_fresh ? test_.set_up() : fixture_;
  if (example > 0) {
    PassExample(example, fixture);
  } else {
    Pass(bytes, fixture);
  }
  if (is_fresh) test_.tear_down(fixture);
  if (has_results_.load(std::memory_order_relaxed)) {
    has_results_ = false;
    framework_.forget();
  }
  CountRun(bytes, example);
}

void Subject::CountRun(absl::string_view bytes, size_t example) {
  if (is_skipped_ && board_.is_counting)
    board_.skips.fetch_add(1, std::memory_order_relaxed);
  const bool counts = board_.is_counting && !is_skipped_;
  if (counts && example == 0) board_.samples.Offer(bytes);
  if (!has_labels_.load(std::memory_order_relaxed)) return;
  has_labels_ = false;
  for (size_t word = 0; word < std::size(labels_); ++word) {
    if (labels_[word].load(std::memory_order_relaxed) == 0) continue;
    for (uint64_t bits = labels_[word].exchange(0); counts && bits != 0;
         bits &= bits - 1)
      board_.tallies.Add(64 * word + std::countr_zero(bits));
  }
}

void Subject::Count(internal::Tally kind, absl::string_view name, int line) {
  if (!board_.is_counting || role_ == Role::kNarrator || is_setting_up_) return;
  const size_t number = board_.tallies.Find(kind, name, line);
  if (number == Tallies::kCapacity) return;
  if (kind != internal::Tally::kLabel) return board_.tallies.Add(number);
  labels_[number / 64] |= uint64_t{1} << number % 64;
  has_labels_ = true;
}

void Subject::Pass(absl::string_view bytes, void* fixture) {
  versions_.Decode(bytes, value_);
  const Delivery delivery(arguments(), value_, role_ == Role::kNarrator);
  arguments_.run(arguments_.context, fixture, delivery.node());
  if (!delivery.status().ok()) {
    framework_.report(Result::kFailure, test_.file, test_.line,
                      std::string(delivery.status().message()).c_str());
  }
}

void Subject::PassExample(size_t number, void* fixture) const {
  for (const auto* list : ListsOf(test_)) {
    internal::Draft own;
    list->write(arguments_.context, fixture, &own);
    if (number <= own.parts.size())
      return list->run(arguments_.context, fixture, number - 1);
    number -= own.parts.size();
  }
}

void Subject::PrepareWorker() {
  Subject& self = *current_;
  if (self.restarts_) on_exit(LeaveAsHelper, nullptr);
  EndHelpersHere();
  AllowDeathTests(self.framework_);
  self.is_engine_in_place_ = self.fixture_owner_ == getpid();
  if (self.fixture_ == nullptr) {
    self.SetRole(Role::kDeaf);
    self.SetUp();
  }
  if (self.fixture_owner_ == getpid()) {
    atexit(TearDownAtExit);
  } else if (self.fixture_ != nullptr) {
    self.framework_.allow_leaked_mocks();  // Its owner destroys the fixture.
  }
  self.SetRole(Role::kWorker);
}

// Only where the engine has taken over the test's own process is there no other
// to check the fixture.
void Subject::TearDownAtExit() {
  if (fuzzer::is_forked_child) return;
  Subject& self = *current_;
  self.SetRole(self.is_engine_in_place_ ? Role::kCollector : Role::kDeaf);
  if (self.TearDown() || !self.is_engine_in_place_) return;
  for (const Message& message : self.board_.messages.Read())
    Log("%s:%d: Failure\n%s\n", message.file, message.line, message.text);
  fflush(nullptr);
  _exit(ExitCodes().error);
}

// It does not get back to main(), which may be what ends the threads. Static
// destructors could then hang or abort.
void Subject::LeaveAsHelper(int code, void* /*unused*/) {
  if (fuzzer::is_forked_child) return;
  Subject& self = *current_;
  self.SetRole(Role::kDeaf);
  if (self.test_.tear_down_suite != nullptr)
    self.Guard(self.test_.tear_down_suite);
  CallIfLinked(__llvm_profile_write_file);
  CallIfLinked(__gcov_dump);
  fflush(nullptr);
  _exit(code);
}

int Subject::Target(const uint8_t* data, size_t size) {
  Subject& self = *current_;
  self.is_skipped_.store(false, std::memory_order_relaxed);
  self.has_failed_.store(false, std::memory_order_relaxed);
  absl::string_view input(reinterpret_cast<const char*>(data), size);
  if (!self.translations_.empty()) {
    const auto entry = self.translations_.find(input);
    if (entry != self.translations_.end()) input = entry->second;
  }
  self.Run(input, self.board_.example);
  // TSan would go on, and fail the process only at its exit.
  if (Channel* raced = fuzzer::raced_channel;
      raced != nullptr && !self.board_.is_soft)
    fuzzer::FinishWorker(*raced, {});
  return self.is_skipped_ && !self.board_.is_searching ? -1 : 0;
}

bool Subject::OnResult(Result result, const char* file, int line,
                       const char* text) {
  if (file == nullptr) file = "";
  (result == Result::kSkip ? is_skipped_ : has_failed_) = true;
  has_results_ = true;
  if (result == Result::kSkip && *text != '\0' &&
      board_.skip_reason.size() == 0)
    board_.skip_reason.Add(result, file, line, text);
  if (result == Result::kFatalFailure && role_ != Role::kWorker)
    has_ended_ = true;
  if (role_ == Role::kCollector && (result != Result::kSkip || is_setting_up_))
    board_.messages.Add(result, file, line, text);
  if (result == Result::kSkip) return false;
  if (role_ == Role::kNarrator) _exit(0);
  if (role_ != Role::kWorker) return false;
  fuzzer::GiveUpIfCallFailed();
  OnWorkerFailure(file, line, text);
  return !board_.is_soft;
}

void Subject::OnWorkerFailure(const char* file, int line, const char* text) {
  if (board_.is_soft) {
    if (board_.assertion.size() > 0) return;
    board_.assertion.Add(Result::kFailure, file, line, text);
    // A worker that is started afresh has its code in other pages.
    board_.assertion_caller = PlaceBelow(body_caller_) % getpagesize();
    return;
  }
  if (!board_.is_holding.exchange(true)) FollowHeldOutput();
  Log("%s:%d: Failure\n%s\n", *file != '\0' ? file : "unknown file", line,
      text);
}

void Subject::FollowHeldOutput() {
  const Board& board = current_->board_;
  if (board.held_output <= 0 || !board.is_holding) return;
  dup2(board.held_output, STDERR_FILENO);
  ResetLog();
}

bool Subject::Begin(const internal::Node* values, uintptr_t caller) {
  body_caller_ = caller;
  if (is_skipped_ || has_ended_ || (has_failed_ && !is_setting_up_) ||
      (role_ == Role::kBystander && framework_.has_ended()))
    return false;
  if (listener_ && values != nullptr) listener_(*values);
  return true;
}

bool IsInstrumented() { return hooks::ModuleCount() > 0; }

}  // namespace gtest

namespace internal {

using gtest::Subject;

void cerebro_fuzz_test_v3_on_result(Result result, const char* file, int line,
                                    const char* message) {
  // From here, so that the stack has no other frame of the library on top.
  if (Subject::current().OnResult(result, file, line, message)) abort();
}

bool cerebro_fuzz_test_v3_begin(const Node* values) {
  return Subject::current().Begin(
      values, reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

void cerebro_fuzz_test_v3_reject() { Subject::current().Reject(); }

void cerebro_fuzz_test_v3_count(Tally tally, Text name, int line) {
  if (Subject::IsRunning())
    Subject::current().Count(tally, {name.data, name.size}, line);
}

}  // namespace internal
}  // namespace cerebro
