#ifndef CEREBRO_ENGINE_PROCESS_CHANNEL_H_
#define CEREBRO_ENGINE_PROCESS_CHANNEL_H_

#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/process/input_ring.h"
#include "engine/process/seed_journal.h"
#include "engine/process/stage_counts.h"

namespace cerebro {

inline constexpr size_t kMaxInputSize = size_t{1} << 30;

// What a worker is doing.
enum class Phase : uint8_t {
  kStarting,  // Up to and including LLVMFuzzerInitialize.
  kEngine,
  kTarget,
  kCustomMutator,
  kFinished,  // The work is done, and the process is exiting.
};

// Why a worker ends early.
enum class Ending : uint8_t {
  kNone,
  kSanitizerReport,
  kDeadlySignal,
  kTargetExited,
  kOverwroteInput,
  kLeak,
  kTimeout,
  kRssLimit,
  kMallocLimit,
  kFileSizeLimit,
  kInterrupted,
  kEngineFailure,  // The engine has crashed, and not the target.
  kUninit,
  kGrowth,
  kGaveUp,  // On purpose, after a call that was made to fail. No finding.
};

// The part of -detect that has brought a failure about.
enum class Detector : uint8_t { kNone, kAlloc, kUninit, kGrowth };
inline constexpr const char* kDetectorNames[] = {"", "alloc", "uninit",
                                                 "growth"};

// Why a worker should look up from its loop.
enum Attention : uint8_t {
  kTick = 1,           // Some time has passed.
  kStop = 2,           // A limit is reached: finish normally.
  kStopRequested = 4,  // By SIGUSR1 or SIGUSR2.
  kInterrupt = 8,      // By SIGINT or SIGTERM.
  kEndingBegun = 16,   // Another thread is reporting; leave the input alone.
};

// Where an access that ASan has caught lies, if that puts a heap block under
// suspicion of being too small. The input's block and its copies never are.
enum class Overflow : uint8_t { kNone, kJustBehind, kAtEnd };

// Why ASan's report is held back until a plain run has tried the input.
enum class Doubt : uint8_t {
  kNone,
  kFastPath,   // It is of a fast run, or of a block that one has left.
  kDeepStack,  // Frames are larger without the fake stack.
};

// The headings of Channel::origin_stack.
inline constexpr char kThrownAt[] = "The exception in hand was thrown at:\n";
inline constexpr char kLastThrownAt[] = "The last exception was thrown at:\n";
inline constexpr char kAllocatedAt[] = "Most of the memory was taken at:\n";

// And those of Channel::testimony.
inline constexpr char kFailedCall[] = "The call that was made to fail is ";
inline constexpr char kUnwrittenByte[] = "The unwritten memory is ";

// Tells a worker's main thread to report Channel::verdict with its stack.
inline int VerdictSignal() { return SIGRTMAX - 3; }

// The memory that a worker shares with its watcher. It holds the input being
// run, so the watcher can save it however the worker ends. Starts as zeros.
struct Channel {
  static constexpr size_t kMaxKnownCrashes = 4096;
  static constexpr size_t kMessageCapacity = size_t{76} << 20;

  // Written by the worker for each run.
  std::atomic<Phase> phase;
  std::atomic<uint64_t> calls;  // Into user code; shows progress.
  std::atomic<uint64_t> runs;
  std::atomic<bool> has_accepted;  // An input that is not empty.
  std::atomic<bool> has_rejected;
  std::atomic<uint32_t> mutator_seed;

  std::atomic<uint8_t> attention;

  // Written by the worker now and then.
  alignas(64) std::atomic<uint64_t> engine_bytes;  // Not the target's memory.
  std::atomic<uint64_t> fleet_bytes;  // Its part that is shared with peers.
  // Where /proc is missing, VerdictSignal() with no verdict asks for this.
  std::atomic<uint64_t> own_peak_rss_bytes;
  std::atomic<uint64_t> seeds_left;
  std::atomic<uint64_t> new_units;
  std::atomic<uint64_t> covered_edges;
  std::atomic<uint64_t> covered_features;
  std::atomic<uint64_t> corpus_size;
  StageCounts stages;
  std::atomic<uint64_t>
      handled_signals;  // A bit for each that is the engine's.

  // A fork of the worker that runs the input in its place, or 0.
  std::atomic<pid_t> stand_in;
  // Such a worker is in a sandbox, and may write no seed and signal nobody.
  // This pipe wakes the watcher instead.
  bool runs_program;
  int wake_pipe[2];

  std::atomic<bool> patches_code;
  std::atomic<bool> has_fast_heap;  // For mutants.
  bool is_on_fast_heap;             // These two are of the current run.
  bool lacks_fake_stack;
  std::atomic<bool> may_exit;  // With code 0, at any time.
  std::atomic<bool> exits_on_purpose;

  // These are of a run with a trailer.
  uint32_t trailer_size;  // The target gets the input without it.
  std::atomic<Detector> detector;
  std::atomic<int64_t> trial_seconds;  // A timeout of its own, unless it is 0.
  char trigger[64];                    // What was done to the run.
  char testimony[size_t{1} << 15];     // The trial's part of the report.

  // The first to set `ending` reports it.
  std::atomic<Ending> ending;
  std::atomic<Phase> ending_phase;
  std::atomic<bool> ending_logged;      // Its ERROR line is in the log.
  std::atomic<uint64_t> ending_detail;  // A signal, seconds, MiB or bytes.
  // Tells one crash from another before its stack is symbolized; 0 if unknown.
  std::atomic<uint64_t> crash_fingerprint;
  std::atomic<bool> is_report_cut_short;  // Since its fingerprint is known.
  // The pc of the frame that a signal has hit, or that has the loop of a hang.
  std::atomic<uint64_t> site_pc;
  std::atomic<Overflow> overflow;
  std::atomic<Doubt> doubt;
  char held_report[size_t{1} << 16];
  char report_path[PATH_MAX];       // If the sanitizer writes to a file.
  char own_stack[size_t{1} << 16];  // For a report that has none.
  // Where an exception or a hoard of memory has come from, with a heading.
  char origin_stack[size_t{1} << 15];
  // The ending is that of a child of the target's, which has said all it will.
  std::atomic<bool> has_child_ended;
  // TSan reports a race and goes on, to fail the process at its exit.
  std::atomic<bool> has_raced;
  size_t racing_input_size;
  char racing_input[size_t{1} << 20];
  // The value of `calls` when a sanitizer began a report, which no limit should
  // cut short; 0 once it has ended.
  std::atomic<uint64_t> reporting_in_call;
  std::atomic<pid_t> reporting_thread;
  // Likewise when a verdict came while something else held the sanitizer's
  // crash state: a report that is about to begin, or the harness.
  std::atomic<uint64_t> declined_in_call;

  // Written by the watcher.
  std::atomic<pid_t> watcher;
  std::atomic<uint64_t> peak_rss_bytes;
  std::atomic<Ending> verdict;
  // A worker that crashes with one of these ends without a report.
  std::atomic<uint32_t> known_crash_count;
  uint64_t known_crashes[kMaxKnownCrashes];
  bool knows_all_crashes;
  bool keeps_fake_stack;
  bool is_aside;  // The worker only checks something.

  // A watcher that is not the worker's parent cannot see how it exits. The
  // worker sets `parting`, then waits until the watcher sets `released`.
  std::atomic<bool> watcher_is_sidecar;
  std::atomic<bool> parting;
  std::atomic<bool> released;

  // For whatever the driver's mode has to pass between the two.
  alignas(64) char message[kMessageCapacity];

  alignas(64) SeedJournal journal;

  alignas(64) InputRing inputs;  // The last member.

  absl::string_view input() const { return inputs.current(); }

  bool is_sanitizer_reporting() const {
    return reporting_in_call != 0 && reporting_in_call == calls;
  }

  void WakeWatcher() const {
    char byte = 0;
    if (watcher > 0 && kill(watcher, SIGCHLD) != 0 && wake_pipe[1] != 0 &&
        syscall(SYS_write, wake_pipe[1], &byte, 1) == 1)
      syscall(SYS_read, wake_pipe[0], &byte, 1);
  }

  // Returns false if another ending began first.
  bool BeginEnding(Ending begun) {
    Ending none = Ending::kNone;
    if (!ending.compare_exchange_strong(none, begun)) return false;
    ending_phase = phase.load();
    attention |= kEndingBegun;
    return true;
  }
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_CHANNEL_H_
