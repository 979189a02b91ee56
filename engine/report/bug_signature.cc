#include "engine/report/bug_signature.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

constexpr size_t kNamedFrames = 3;
// Without names, the runtime's frames cannot be told from the target's.
constexpr size_t kNamelessFrames = 6;
constexpr auto kNotFound = absl::string_view::npos;

constexpr absl::string_view kRuntimePrefixes[] = {
    "fuzzer::",
    "__sanitizer",
    "__asan",
    "__lsan",
    "__msan",
    "__tsan",
    "__ubsan",
    "__interceptor",
    "___interceptor",
    "__GI_",
    "__libc_",
    "__pthread_kill",
    "__assert",
    "__cxa_",
    "__cxxabiv1",
    "__gnu_cxx::__verbose",
    "__run_exit",
    "__restore_rt",
    "std::terminate",
    "testing::UnitTest::AddTestPartResult",
    "testing::internal::AssertHelper",
    "cerebro_fuzz_test_",
    "std::__throw_",
    "operator new",
    "operator delete",
    "printf_common",
    "MemcmpInterceptor",
    "cxa_at_exit_wrapper",
    "MSanAtExitWrapper",
    "MSanCxaAtExitWrapper"};
constexpr absl::string_view kRuntimeNames[] = {
    "abort",        "raise",  "gsignal", "pthread_kill", "exit",
    "malloc",       "calloc", "realloc", "free",         "memcpy",
    "memmove",      "memset", "memcmp",  "bcmp",         "memchr",
    "strlen",       "strcmp", "strncmp", "strcpy",       "strncpy",
    "strcat",       "strchr", "strstr",  "strdup",       "posix_memalign",
    "aligned_alloc"};
constexpr absl::string_view kRuntimeLibraries[] = {
    "/libc.so",     "/libstdc++.so", "/libc++.so",    "/libc++abi.so",
    "/libgcc_s.so", "vdso.so",       "/compiler-rt/", "sysdeps/"};

struct Frame {
  absl::string_view function;
  absl::string_view place;  // "file:line" or "module+offset".
};

// Reads "#1 0x5a in Parse(int) /src/a.cc:7:3", or one that ends in
// "(/out/fuzzer+0x1f)", perhaps without the name.
Frame ParseFrame(absl::string_view line) {
  line = line.substr(0, line.find(" (BuildId:"));
  for (int i = 0; i < 2; ++i) {
    const size_t space = std::min(line.find(' '), line.size());
    if (i == 0 || absl::StartsWith(line, "0x")) line.remove_prefix(space);
    line = absl::StripAsciiWhitespace(line);
  }
  absl::ConsumePrefix(&line, "in ");
  size_t split = line.rfind(" /");
  if (absl::EndsWith(line, ")")) {
    split = line.rfind(" (");
  } else if (split == kNotFound) {
    split = line.rfind(' ');
  }
  if (split == kNotFound) return {"", line};
  Frame frame = {absl::StripSuffix(line.substr(0, split), " <null>"),
                 line.substr(split + 1)};
  // TSan gives the line and then the module.
  if (const size_t path = frame.function.rfind(" /"); path != kNotFound) {
    frame = {frame.function.substr(0, path), frame.function.substr(path + 1)};
  }
  if (std::count(frame.place.begin(), frame.place.end(), ':') >= 2) {
    frame.place = frame.place.substr(0, frame.place.rfind(':'));  // The column.
  }
  return frame;
}

bool IsRuntime(const Frame& frame) {
  const auto any = [](const auto& list, auto test) {
    return std::any_of(std::begin(list), std::end(list), test);
  };
  return any(kRuntimePrefixes,
             [&](auto prefix) {
               return absl::StartsWith(frame.function, prefix);
             }) ||
         any(kRuntimeNames,
             [&](auto name) { return frame.function == name; }) ||
         any(kRuntimeLibraries, [&](auto library) {
           return absl::StrContains(frame.place, library);
         });
}

// Drops the frames that the loop of a hang has called, inlined ones too.
absl::string_view FromFrameAt(absl::string_view report, uint64_t pc) {
  // The stack gives a return address as that of its call.
  for (uint64_t shown : {pc - 1, pc}) {
    const size_t at = report.rfind(absl::StrCat(" 0x", absl::Hex(shown), " "));
    if (at != kNotFound) return report.substr(report.rfind('\n', at) + 1);
  }
  return report;
}

// The frames of the report's first stack that are the target's.
std::vector<Frame> TargetFrames(absl::string_view report) {
  std::vector<Frame> frames;
  bool in_stack = false;
  for (absl::string_view line : absl::StrSplit(report, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.size() > 1 && line[0] == '#' && absl::ascii_isdigit(line[1])) {
      in_stack = true;
      if (const Frame frame = ParseFrame(line); !IsRuntime(frame)) {
        frames.push_back(frame);
      }
    } else if (in_stack) {
      break;
    }
  }
  return frames;
}

std::string KindOf(const Outcome& outcome, absl::string_view report) {
  if (outcome.ending == Ending::kLeak) return "memory leak";
  if (outcome.ending == Ending::kDeadlySignal) {
    return absl::StrCat("deadly signal ",
                        outcome.unannounced ? outcome.signal : outcome.detail);
  }
  if (const char* text = SummaryText(outcome.ending)) return text;
  constexpr absl::string_view kTool = "Sanitizer: ";
  const size_t at = report.find(kTool, report.rfind("SUMMARY: ") + 1);
  if (at == kNotFound) return "sanitizer report";
  report.remove_prefix(at + kTool.size());
  if (absl::StartsWith(report, "data race")) return "data race";
  return absl::StrCat(report.substr(0, report.find_first_of(" \n")));
}

std::string Label(const Frame& frame, bool with_place) {
  const absl::string_view place = absl::StripSuffix(
      absl::StripPrefix(frame.place.substr(frame.place.rfind('/') + 1), "("),
      ")");
  if (frame.function.empty()) return absl::StrCat(place);
  return absl::StrCat(frame.function, with_place ? " " : "",
                      with_place ? place : "");
}

// Where the stack ran out is chance. The functions that recur are not.
std::vector<std::string> RecurringFunctions(const std::vector<Frame>& frames) {
  std::map<std::string, int> counts;
  for (const Frame& frame : frames) ++counts[Label(frame, false)];
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (count > 2 && names.size() < kNamedFrames) names.push_back(name);
  }
  return names;
}

}  // namespace

std::string BugSignature::Title() const {
  return frames.empty() ? kind : absl::StrCat(kind, " in ", frames[0]);
}

absl::string_view ReportIn(absl::string_view output) {
  size_t start = kNotFound;
  for (absl::string_view marker :
       {"ERROR: libFuzzer: ", "Sanitizer: ", ": runtime error: "}) {
    // A report's own SUMMARY line repeats the tool's name.
    for (size_t at = output.size(); at > 0;) {
      at = output.rfind(marker, at - 1);
      if (at == kNotFound) break;
      const size_t line = output.rfind('\n', at) + 1;
      const absl::string_view head = output.substr(line, at - line);
      if (marker[0] == 'S' && !absl::StrContains(head, "ERROR: ") &&
          !absl::StrContains(head, "WARNING: ")) {
        continue;
      }
      if (start == kNotFound || line > start) start = line;
      break;
    }
  }
  return start == kNotFound ? "" : output.substr(start);
}

BugSignature SignatureOf(const Outcome& outcome, absl::string_view report) {
  if (outcome.unannounced) report = "";  // An earlier, recoverable one.
  BugSignature signature = {KindOf(outcome, report), {}};
  // A memory profile lists what is allocated, not where the process was.
  if (outcome.ending == Ending::kRssLimit) return signature;
  const bool is_hang = outcome.ending == Ending::kTimeout;
  std::vector<Frame> frames = TargetFrames(
      is_hang && outcome.hang_pc != 0 ? FromFrameAt(report, outcome.hang_pc)
                                      : report);
  // Without names, the engine's handler is known by libc's frame below it.
  if (const size_t libc = report.find("/libc.so");
      outcome.ending == Ending::kDeadlySignal && libc != kNotFound &&
      !frames.empty() && frames[0].function.empty() &&
      !absl::StrContains(report.substr(0, libc), " in ")) {
    frames = TargetFrames(report.substr(report.rfind('\n', libc) + 1));
  }
  // A timeout stops a loop anywhere in it, so only its callers' places count.
  if (is_hang && frames.size() > 1 && frames[0].function.empty()) {
    frames.erase(frames.begin());
  }
  signature.frames =
      frames.size() >= 48 &&
              (signature.kind == "stack-overflow" || outcome.detail == SIGSEGV)
          ? RecurringFunctions(frames)
          : std::vector<std::string>();
  if (!signature.frames.empty() || frames.empty()) return signature;
  const size_t count =
      frames[0].function.empty() ? kNamelessFrames : kNamedFrames;
  for (size_t i = 0; i < std::min(count, frames.size()); ++i) {
    signature.frames.push_back(Label(frames[i], i == 0 && !is_hang));
  }
  return signature;
}

}  // namespace cerebro
