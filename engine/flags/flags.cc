#include "engine/flags/flags.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/command.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

using Field = std::variant<int64_t Options::*, std::string Options::*,
                           double Options::*, Schedule Options::*>;

struct Flag {
  absl::string_view name;
  Field field;
  absl::string_view help;
  int64_t min = 0;
  int64_t max = INT32_MAX;
  absl::string_view shown_default = "";  // For one that is Options::kUnset.
};

constexpr int64_t kMaxProcesses = 1024;

#define CEREBRO_FLAG(name, ...) \
  { #name, &Options::name, __VA_ARGS__ }
constexpr Flag kFlags[] = {
    CEREBRO_FLAG(help, "List the flags."),
    CEREBRO_FLAG(verbosity, "0 hides the status lines."),
    CEREBRO_FLAG(seed, "Seed of the random numbers; 0 picks one.", INT32_MIN,
                 UINT32_MAX),
    CEREBRO_FLAG(runs, "Stop after this many runs; -1 never.", -1, INT64_MAX),
    CEREBRO_FLAG(max_total_time, "Stop after this many seconds; 0 never.", -1),
    CEREBRO_FLAG(stop_on_plateau,
                 "Stop after so many seconds with nothing new."),
    CEREBRO_FLAG(stop_file, "Stop once this file is not empty."),
    CEREBRO_FLAG(max_len, "Longest input, in bytes; 0 follows the seeds.", 0,
                 kMaxInputSize),
    CEREBRO_FLAG(len_control,
                 "How slowly inputs may grow; 0 allows max_len at once.", 0,
                 INT32_MAX, "100"),
    CEREBRO_FLAG(seed_inputs,
                 "More seeds: a,b,c or @FILE that holds such a list."),
    CEREBRO_FLAG(keep_seed, "Keep every seed in memory, and never shrink it."),
    CEREBRO_FLAG(dict, "A dictionary file."),
    CEREBRO_FLAG(only_ascii, "Generate only printable bytes and white space."),
    CEREBRO_FLAG(cross_over, "Splice inputs."),
    CEREBRO_FLAG(mutate_depth, "Most edits in a row (5 for a custom mutator).",
                 1, INT32_MAX, "16"),
    CEREBRO_FLAG(use_counters, "Tell hit counts apart."),
    CEREBRO_FLAG(use_cmp, "Learn from the target's compares."),
    CEREBRO_FLAG(use_memmem, "Learn from the target's substring searches."),
    CEREBRO_FLAG(use_value_profile, "Keep inputs that bring a compare closer."),
    CEREBRO_FLAG(reduce_inputs, "Replace a seed by a smaller equal."),
    CEREBRO_FLAG(reload, "Rescan the first folder every N seconds; 0 never."),
    CEREBRO_FLAG(timeout, "Seconds for one input; 0 is no limit.", -1,
                 INT32_MAX, "1200"),
    CEREBRO_FLAG(report_slow_units,
                 "Save an input that takes this many seconds.", -1),
    CEREBRO_FLAG(rss_limit_mb, "The target's memory, in MiB; 0 is no limit.",
                 -1),
    CEREBRO_FLAG(malloc_limit_mb,
                 "One allocation, in MiB; 0 follows rss_limit_mb.", -1),
    CEREBRO_FLAG(detect_leaks,
                 "Find the input that leaks, under LeakSanitizer."),
    CEREBRO_FLAG(purge_allocator_interval,
                 "Seconds between purges of a sanitizer's heap; -1 never.", -1),
    CEREBRO_FLAG(error_exitcode, "Exit code for a crash or leak.", 0, 255),
    CEREBRO_FLAG(timeout_exitcode, "Exit code for a timeout.", 0, 255),
    CEREBRO_FLAG(artifact_prefix, "Put before the name of each saved finding."),
    CEREBRO_FLAG(exact_artifact_path,
                 "Save the finding under exactly this path."),
    CEREBRO_FLAG(create_missing_dirs,
                 "Create the first corpus folder and the artifacts' folder."),
    CEREBRO_FLAG(close_fd_mask, "Mute the target: 1 stdout, 2 stderr, 3 both.",
                 0, 3),
    CEREBRO_FLAG(handle_segv, "0 leaves SIGSEGV alone."),
    CEREBRO_FLAG(handle_bus, "0 leaves SIGBUS alone."),
    CEREBRO_FLAG(handle_abrt, "0 leaves SIGABRT alone."),
    CEREBRO_FLAG(handle_ill, "0 leaves SIGILL alone."),
    CEREBRO_FLAG(handle_fpe, "0 leaves SIGFPE alone."),
    CEREBRO_FLAG(handle_trap, "0 leaves SIGTRAP alone."),
    CEREBRO_FLAG(handle_int, "0 leaves SIGINT alone."),
    CEREBRO_FLAG(handle_term, "0 leaves SIGTERM alone."),
    CEREBRO_FLAG(handle_xfsz, "0 leaves SIGXFSZ alone."),
    CEREBRO_FLAG(handle_usr1, "0 leaves SIGUSR1 alone."),
    CEREBRO_FLAG(handle_usr2, "0 leaves SIGUSR2 alone."),
    CEREBRO_FLAG(print_final_stats, "Print the stat:: lines at the end."),
    CEREBRO_FLAG(print_coverage, "Print each function's coverage at the end."),
    CEREBRO_FLAG(print_pcs, "Print each new edge."),
    CEREBRO_FLAG(print_funcs, "Print up to this many new functions for a find.",
                 0, INT32_MAX, "2"),
    CEREBRO_FLAG(exit_on_src_pos,
                 "Exit with 0 on reaching this function or file:line."),
    CEREBRO_FLAG(exit_on_item,
                 "Exit with 0 on adding the input with this SHA-1."),
    CEREBRO_FLAG(ignore_remaining_args,
                 "Leave the later arguments to the target."),
    CEREBRO_FLAG(merge,
                 "Copy to the first folder the inputs that add features."),
    CEREBRO_FLAG(set_cover_merge,
                 "As merge, but take the inputs that add most first."),
    CEREBRO_FLAG(merge_control_file,
                 "Keep a merge's progress here, to resume it."),
    CEREBRO_FLAG(minimize_crash, "Shrink the given failing input."),
    CEREBRO_FLAG(cleanse_crash,
                 "Blank the bytes that the given failing input does not need."),
    CEREBRO_FLAG(fork, "Fuzz in this many workers that share their finds.", 0,
                 kMaxProcesses),
    CEREBRO_FLAG(ignore_timeouts, "With fork, carry on after a timeout."),
    CEREBRO_FLAG(ignore_ooms,
                 "With fork, carry on after running out of memory."),
    CEREBRO_FLAG(ignore_crashes, "With fork, carry on after a crash."),
    CEREBRO_FLAG(jobs, "Do this many whole runs, each logged to fuzz-N.log."),
    CEREBRO_FLAG(workers, "Jobs at a time; 0 is half of the cores.", 0,
                 kMaxProcesses),
    CEREBRO_FLAG(schedule, "base, moo, potential, paper or cerebro."),
    CEREBRO_FLAG(score_factor,
                 "Scales the energy that potential gives a seed."),
    CEREBRO_FLAG(profile,
                 "A profile from cerebro-analyze; else FUZZER.cerebro.json."),
    CEREBRO_FLAG(patch_hooks, "0 never writes to the target's code."),
    CEREBRO_FLAG(fast_heap, "0 runs mutants on the same heap as files."),
    CEREBRO_FLAG(regress, "Run each file once, and list those that fail."),
    CEREBRO_FLAG(keep_going,
                 "Carry on after a finding, and keep one input for each bug."),
    CEREBRO_FLAG(run_dir, "Record the run in this folder, or resume from it."),
    CEREBRO_FLAG(prune_run_dir,
                 "Remove its fixed findings, and seeds that add nothing."),
    CEREBRO_FLAG(fail_on, "any finding fails the run, or only a new one."),
    CEREBRO_FLAG(skip_frames, "Functions that do not tell bugs apart: a,b,c."),
    CEREBRO_FLAG(replay_findings,
                 "0 does not check a finding in a fresh process."),
    CEREBRO_FLAG(allow_exit, "The target may end the run by exiting with 0."),
    CEREBRO_FLAG(seeds_from, "Look for seeds in this source tree."),
    CEREBRO_FLAG(detect, "Also look for alloc, uninit or growth bugs, or all."),
    CEREBRO_FLAG(diff, "Aim at the lines of this unified diff; - is stdin."),
    CEREBRO_FLAG(base_fuzzer,
                 "Compare with this build from before the change."),
    CEREBRO_FLAG(fail_on_difference,
                 "Fail for a changed result or a slowdown."),
    CEREBRO_FLAG(focus, "Aim at functions, files and lines: f,a.c,b.c:10-20."),
    CEREBRO_FLAG(focus_function, "Aim at this function, if there is one."),
    CEREBRO_FLAG(in_process, "0 has cerebro-run fork for each input."),
    CEREBRO_FLAG(sandbox, "0 lets cerebro-run's program do all that you may."),
};
#undef CEREBRO_FLAG

// libFuzzer's flags for what Cerebro does in another way.
constexpr absl::string_view kFlagsWithoutEffect[] = {
    "analyze_dict",
    "collect_data_flow",
    "cross_over_uniform_dist",
    "data_flow_trace",
    "dump_coverage",
    "entropic",
    "entropic_feature_frequency_threshold",
    "entropic_number_of_rarest_features",
    "entropic_scale_per_exec_time",
    "features_dir",
    "fork_corpus_groups",
    "handle_winexcept",
    "merge_inner",
    "minimize_crash_internal_step",
    "mutation_graph_file",
    "prefer_small",
    "print_corpus_stats",
    "print_full_coverage",
    "reduce_depth",
    "shrink",
    "shuffle",
    "trace_malloc",
    "use_clang_coverage"};

#define CEREBRO_TECHNIQUE(name) {#name, &Tuning::name},
constexpr std::pair<absl::string_view, bool Tuning::*> kTechniques[] = {
    CEREBRO_FOR_EACH_TECHNIQUE(CEREBRO_TECHNIQUE)};
#undef CEREBRO_TECHNIQUE

absl::Status TurnOff(absl::string_view names, ParsedFlags& parsed) {
  for (absl::string_view name : absl::StrSplit(names, ',', absl::SkipEmpty())) {
    const auto* technique =
        std::find_if(std::begin(kTechniques), std::end(kTechniques),
                     [name](const auto& row) { return row.first == name; });
    if (technique == std::end(kTechniques)) {
      return absl::InvalidArgumentError(
          absl::StrCat("CEREBRO_WITHOUT: no technique is called '",
                       Printable(name), "'; algorithm.md lists them"));
    }
    parsed.options.tuning.*technique->second = false;
    parsed.notes.push_back(absl::StrCat("INFO: running without ", name));
  }
  return absl::OkStatus();
}

const Flag* FindFlag(absl::string_view name) {
  const Flag* flag =
      std::find_if(std::begin(kFlags), std::end(kFlags),
                   [name](const Flag& f) { return f.name == name; });
  return flag != std::end(kFlags) ? flag : nullptr;
}

absl::Status Refuse(const Flag& flag, absl::string_view value,
                    absl::string_view expected) {
  return absl::InvalidArgumentError(
      absl::StrCat("-", flag.name, "=", Printable(value), ": expected ",
                   expected, ". ", flag.help));
}

absl::Status Set(const Flag& flag, absl::string_view text, int64_t& value) {
  if (absl::SimpleAtoi(text, &value) && value >= flag.min &&
      value <= flag.max) {
    return absl::OkStatus();
  }
  return Refuse(flag, text,
                absl::StrCat("a whole number from ", flag.min, " to ", flag.max,
                             ", in digits and with no unit"));
}

absl::Status Set(const Flag& flag, absl::string_view text, std::string& value) {
  if (text.empty() && flag.field == Field(&Options::seed_inputs))
    return Refuse(flag, text, "at least one file");
  if (text.empty() && flag.field == Field(&Options::seeds_from))
    return Refuse(flag, text, "a folder");
  if (text.empty() && flag.field == Field(&Options::diff))
    return Refuse(flag, text, "a file");
  value = std::string(text);
  return absl::OkStatus();
}

absl::Status Set(const Flag& flag, absl::string_view text, double& value) {
  if (absl::SimpleAtod(text, &value) && value > 0 && std::isfinite(value)) {
    return absl::OkStatus();
  }
  return Refuse(flag, text, "a number above 0, such as 0.5");
}

absl::Status Set(const Flag& flag, absl::string_view text, Schedule& value) {
  const auto* name =
      std::find(std::begin(kScheduleNames), std::end(kScheduleNames), text);
  if (name == std::end(kScheduleNames)) return Refuse(flag, text, "a schedule");
  value = static_cast<Schedule>(name - kScheduleNames);
  return absl::OkStatus();
}

std::string Show(int64_t value) { return absl::StrCat(value); }
std::string Show(double value) { return absl::StrCat(value); }
std::string Show(const std::string& value) { return value; }
std::string Show(Schedule value) {
  return std::string(kScheduleNames[static_cast<int>(value)]);
}

absl::Status ChooseDetectors(Options& options) {
  for (absl::string_view name :
       absl::StrSplit(options.detect, ',', absl::SkipWhitespace())) {
    name = absl::StripAsciiWhitespace(name);
    if (name != "all" && std::ranges::count(kDetectorNames, name) == 0)
      return Refuse(*FindFlag("detect"), options.detect,
                    "all, or a list such as alloc,uninit");
    for (const Detector it :
         {Detector::kAlloc, Detector::kUninit, Detector::kGrowth}) {
      if ((name == "all" || name == kDetectorNames[static_cast<int>(it)]) &&
          !options.Detects(it))
        options.detectors.push_back(it);
    }
  }
  if (options.detectors.empty() || options.patch_hooks != 0 ||
      !SanitizerOwnsHeap())
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "-detect has to patch the sanitizer's malloc, which -patch_hooks=0 "
      "forbids; drop one of the two");
}

// Programs leave their memory to the kernel, and many hang on bad input.
void TakeProgramDefaults(Options& options) {
  constexpr int64_t kTimeoutSeconds = 2;
  options.runs_program = true;
  options.program = "cerebro-run";
  options.detect_leaks = 0;
  options.timeout = kTimeoutSeconds;
  options.create_missing_dirs = 1;
}

// Says how to write `argument` if it is a near miss of a flag.
std::string Advice(absl::string_view argument) {
  argument.remove_prefix(
      std::min(argument.find_first_not_of('-'), argument.size()));
  const size_t equals = argument.find('=');
  const std::string name = absl::AsciiStrToLower(
      absl::StrReplaceAll(argument.substr(0, equals), {{"-", "_"}}));
  if (FindFlag(name) == nullptr) return "-help=1 lists the flags";
  return absl::StrCat("write -", name,
                      equals != absl::string_view::npos
                          ? Printable(argument.substr(equals))
                      : name == "help" ? "=1"
                                       : "=VALUE");
}

}  // namespace

absl::StatusOr<ParsedFlags> ParseFlags(
    const std::vector<std::string>& arguments) {
  ParsedFlags parsed;
  Options& options = parsed.options;
  CEREBRO_RETURN_IF_ERROR(
      TurnOff(absl::NullSafeStringView(getenv("CEREBRO_WITHOUT")), parsed));
  if (!arguments.empty()) options.program = arguments[0];
  const size_t end =
      std::ranges::find(arguments, kProgramSeparator) - arguments.begin();
  if (end < arguments.size()) TakeProgramDefaults(options);
  for (size_t i = 1; i < end && options.ignore_remaining_args == 0; ++i) {
    const absl::string_view argument = arguments[i];
    if (!absl::StartsWith(argument, "-")) {
      options.paths.emplace_back(argument);
      continue;
    }
    if (absl::StartsWith(argument, "--")) {
      if (argument == "--") continue;
      parsed.notes.push_back(
          absl::StrCat("INFO: ignoring '", Printable(argument),
                       "', which starts with '--'; ", Advice(argument)));
      continue;
    }
    const size_t equals = argument.find('=');
    const absl::string_view name =
        equals != absl::string_view::npos ? argument.substr(1, equals - 1) : "";
    if (const Flag* flag = FindFlag(name)) {
      CEREBRO_RETURN_IF_ERROR(std::visit(
          [&](auto field) {
            return Set(*flag, argument.substr(equals + 1), options.*field);
          },
          flag->field));
    } else if (const Flag* bare = FindFlag(argument.substr(1));
               bare != nullptr &&
               std::holds_alternative<std::string Options::*>(bare->field) &&
               i + 1 < arguments.size() &&
               !absl::StartsWith(arguments[i + 1], "-")) {
      // Its value would be taken for an input to run.
      return absl::InvalidArgumentError(
          absl::StrCat(argument, " needs an equals sign; write ", argument, "=",
                       Printable(arguments[i + 1])));
    } else if (std::count(std::begin(kFlagsWithoutEffect),
                          std::end(kFlagsWithoutEffect), name) > 0) {
      parsed.notes.push_back(
          absl::StrCat("INFO: -", name, " has no effect in Cerebro"));
    } else {
      parsed.notes.push_back(absl::StrCat("WARNING: unrecognized flag '",
                                          Printable(argument), "'; ",
                                          Advice(argument)));
    }
  }
  if (options.focus_function == "auto") {
    options.focus_function.clear();
    parsed.notes.emplace_back(
        "INFO: -focus_function=auto has no effect in Cerebro");
  }
  CEREBRO_RETURN_IF_ERROR(ChooseDetectors(options));
  if (options.fails_only_on_new()) {
    options.keep_going = 1;
  } else if (options.fail_on != "any") {
    return Refuse(*FindFlag("fail_on"), options.fail_on, "any or new");
  }
  return parsed;
}

bool IsForSupervisor(absl::string_view argument) {
  constexpr absl::string_view kStarts[] = {
      "-merge=",          "-set_cover_merge=", "-fork=",
      "-minimize_crash=", "-cleanse_crash=",   "-jobs=",
      "-workers="};
  return std::any_of(std::begin(kStarts), std::end(kStarts),
                     [&](absl::string_view start) {
                       return absl::StartsWith(argument, start);
                     });
}

std::string HelpText(const std::string& program) {
  std::string text = absl::StrReplaceAll(
      "Cerebro " CEREBRO_VERSION
      "\n\n"
      "Usage:\n"
      "  $ [-flag=value ...] [CORPUS [MORE_SEEDS ...]]   fuzz\n"
      "  $ [-flag=value ...] FILE ...                    run these files\n\n"
      "Flags, with their defaults:\n",
      {{"$", Printable(program)}});
  const Options defaults;
  for (const Flag& flag : kFlags) {
    const std::string value =
        flag.shown_default.empty()
            ? std::visit([&](auto field) { return Show(defaults.*field); },
                         flag.field)
            : std::string(flag.shown_default);
    absl::StrAppendFormat(&text, " %-25s %-8s %s\n", flag.name, value,
                          flag.help);
  }
  text += "\nAccepted for libFuzzer's sake, with no effect:\n";
  for (absl::string_view name : kFlagsWithoutEffect)
    absl::StrAppend(&text, " ", name, "\n");
  return text;
}

}  // namespace cerebro
