#ifndef CEREBRO_ENGINE_FLAGS_OPTIONS_H_
#define CEREBRO_ENGINE_FLAGS_OPTIONS_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/tuning.h"
#include "engine/exec/executor.h"
#include "engine/feedback/coverage_map.h"
#include "engine/schedule/scheduler.h"

namespace cerebro {

// The command line. Fields are named as their flags, which flags.cc explains.
struct Options {
  // For a flag whose default depends on something else.
  static constexpr int64_t kUnset = INT64_MIN;

  std::string program;
  std::vector<std::string> paths;

  int64_t help = 0;
  int64_t verbosity = 1;
  int64_t seed = 0;
  int64_t runs = -1;
  int64_t max_total_time = 0;
  std::string stop_file;
  int64_t stop_on_plateau = 0;

  int64_t max_len = 0;
  int64_t len_control = kUnset;
  std::string seed_inputs;
  std::string seeds_from;
  int64_t keep_seed = 0;
  std::string dict;
  int64_t only_ascii = 0;
  int64_t cross_over = 1;
  int64_t mutate_depth = kUnset;
  int64_t use_counters = 1;
  int64_t use_cmp = 1;
  int64_t use_memmem = 1;
  int64_t use_value_profile = 0;
  int64_t reduce_inputs = 1;
  int64_t reload = 1;

  int64_t timeout = kUnset;
  int64_t report_slow_units = 10;
  int64_t rss_limit_mb = 2048;
  int64_t malloc_limit_mb = 0;
  int64_t detect_leaks = 1;
  int64_t purge_allocator_interval = 1;
  int64_t error_exitcode = 77;
  int64_t timeout_exitcode = 70;

  std::string artifact_prefix = "./";
  std::string exact_artifact_path;
  int64_t create_missing_dirs = 0;
  int64_t close_fd_mask = 0;
  int64_t handle_segv = 1, handle_bus = 1, handle_abrt = 1, handle_ill = 1;
  int64_t handle_fpe = 1, handle_trap = 1, handle_int = 1, handle_term = 1;
  int64_t handle_xfsz = 1, handle_usr1 = 1, handle_usr2 = 1;

  int64_t print_final_stats = 0;
  int64_t print_coverage = 0;
  int64_t print_pcs = 0;
  int64_t print_funcs = kUnset;
  std::string exit_on_src_pos;
  std::string exit_on_item;
  int64_t ignore_remaining_args = 0;

  int64_t merge = 0;
  int64_t set_cover_merge = 0;
  std::string merge_control_file;
  int64_t minimize_crash = 0;
  int64_t cleanse_crash = 0;
  int64_t fork = 0;
  int64_t ignore_timeouts = 1;
  int64_t ignore_ooms = 1;
  int64_t ignore_crashes = 0;
  int64_t jobs = 0;
  int64_t workers = 0;

  Schedule schedule = Schedule::kCerebro;
  double score_factor = 1;
  std::string profile;
  int64_t patch_hooks = 1;
  int64_t fast_heap = 1;
  int64_t regress = 0;
  int64_t keep_going = 0;
  std::string run_dir;
  int64_t prune_run_dir = 0;
  std::string fail_on = "any";
  std::string skip_frames;
  int64_t replay_findings = 1;
  int64_t allow_exit = 0;
  std::string detect;
  std::string diff;
  std::string base_fuzzer;
  int64_t fail_on_difference = 0;
  std::string focus;
  std::string focus_function;
  int64_t in_process = 1;
  int64_t sandbox = 1;

  bool runs_program = false;  // Under cerebro-run.

  Tuning tuning;                    // From the environment.
  std::vector<Detector> detectors;  // Those that `detect` names.

  // Whether LLVMFuzzerInitialize loads instrumented libraries that a supervisor
  // lacks.
  bool loads_libraries = false;

  bool has_aim() const {
    return !diff.empty() || !focus.empty() || !focus_function.empty();
  }
  bool Detects(Detector it) const {
    return std::ranges::count(detectors, it) > 0;
  }
  bool fails_only_on_new() const { return fail_on == "new"; }
  Limits limits() const;
  ExitCodes exit_codes() const;
  const char* WhyNoFastHeap() const;  // Null if the flags allow it.
  Executor::Options executor_options() const;
  CoverageMap::Options coverage_options() const {
    return {use_counters != 0, use_value_profile != 0};
  }
  // Whether a -handle_ flag has turned `signal` off.
  bool LeavesAlone(int signal) const;
};

inline int64_t ValueOr(int64_t flag, int64_t otherwise) {
  return flag != Options::kUnset ? flag : otherwise;
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLAGS_OPTIONS_H_
