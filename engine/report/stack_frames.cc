#include "engine/report/stack_frames.h"

#include <dlfcn.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

constexpr auto kNotFound = absl::string_view::npos;

constexpr absl::string_view kRuntimePrefixes[] = {"fuzzer::",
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
                                                  "__chk_fail",
                                                  "__fortify_fail",
                                                  "__stack_chk_fail",
                                                  "__cxa_",
                                                  "__cxxabiv1",
                                                  "__gnu_cxx::__verbose",
                                                  "__run_exit",
                                                  "__restore_rt",
                                                  "std::terminate",
                                                  "testing::UnitTest::",
                                                  "testing::internal::",
                                                  "__gxx_personality",
                                                  "_Unwind_",
                                                  "__clang_",
                                                  "__rust",
                                                  "rust_panic",
                                                  "rust_begin_unwind",
                                                  "runtime.",
                                                  "cerebro_fuzz_test_",
                                                  "cerebro::gtest::",
                                                  "std::__throw_",
                                                  "operator new",
                                                  "operator delete",
                                                  "printf_common",
                                                  "MemcmpInterceptor",
                                                  "cxa_at_exit_wrapper",
                                                  "MSanAtExitWrapper",
                                                  "MSanCxaAtExitWrapper"};
constexpr absl::string_view kRuntimeNames[] = {"abort",
                                               "abort_message",
                                               "__abort_message",
                                               "demangling_terminate_handler()",
                                               "_exit",
                                               "_Exit",
                                               "quick_exit",
                                               "raise",
                                               "gsignal",
                                               "pthread_kill",
                                               "exit",
                                               "malloc",
                                               "calloc",
                                               "realloc",
                                               "free",
                                               "cfree",
                                               "memcpy",
                                               "memmove",
                                               "memset",
                                               "memcmp",
                                               "bcmp",
                                               "memchr",
                                               "strlen",
                                               "strcmp",
                                               "strncmp",
                                               "strcpy",
                                               "strncpy",
                                               "strcat",
                                               "strchr",
                                               "strstr",
                                               "strdup",
                                               "malloc_printerr",
                                               "_int_free",
                                               "_int_malloc",
                                               "posix_memalign",
                                               "aligned_alloc"};
constexpr absl::string_view kRuntimeLibraries[] = {
    "/libc.so",     "/libstdc++.so",      "/libc++.so", "/libc++abi.so",
    "/libgcc_s.so", "/libcerebro_run.so", "vdso.so",    "/compiler-rt/",
    "sysdeps/",     "ubsan_handlers"};

constexpr absl::string_view kStandardNamespaces[] = {
    "std::",   "__gnu_cxx::", "core::", "alloc::",
    "<core::", "<alloc::",    "<std::"};
constexpr absl::string_view kStandardFolders[] = {
    "/include/c++/", "/usr/include/x86_64-linux-gnu/",
    "/usr/include/aarch64-linux-gnu/", "/rustc/", "/usr/src/rustc"};

template <size_t kSize>
bool Any(const absl::string_view (&list)[kSize], absl::string_view text,
         bool (*test)(absl::string_view, absl::string_view)) {
  return std::any_of(list, list + kSize,
                     [&](absl::string_view item) { return test(text, item); });
}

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
  absl::string_view function =
      absl::StripSuffix(line.substr(0, split), " <null>");
  absl::string_view place = line.substr(split + 1);
  // TSan gives the line and then the module.
  if (const size_t path = function.rfind(" /"); path != kNotFound) {
    place = function.substr(path + 1);
    function = function.substr(0, path);
  }
  if (std::count(place.begin(), place.end(), ':') >= 2) {
    place = place.substr(0, place.rfind(':'));  // The column.
  }
  return {{function.data(), function.size()}, place};
}

// Newer sanitizers give one the name of libc's function, and it has no line.
bool IsInterceptor(const Frame& frame) {
  return absl::EndsWith(frame.place, ")") &&
         dlsym(RTLD_DEFAULT, ("__interceptor_" + frame.function).c_str()) !=
             nullptr;
}

}  // namespace

absl::string_view Frame::ShortPlace() const {
  return absl::StripSuffix(
      absl::StripPrefix(place.substr(place.rfind('/') + 1), "("), ")");
}

std::string Frame::Label(bool with_place) const {
  if (function.empty()) return absl::StrCat(ShortPlace());
  return with_place ? absl::StrCat(function, " ", ShortPlace()) : function;
}

std::vector<Frame> FirstStack(absl::string_view text) {
  std::vector<Frame> frames;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    const bool is_indented = absl::StartsWith(line, " ");
    line = absl::StripAsciiWhitespace(line);
    if (is_indented && line.size() > 1 && line[0] == '#' &&
        absl::ascii_isdigit(line[1])) {
      frames.push_back(ParseFrame(line));
    } else if (!frames.empty()) {
      break;
    }
  }
  return frames;
}

absl::string_view FromFrameAt(absl::string_view report, uint64_t pc,
                              bool keeps_inlined) {
  if (pc == 0) return report;
  // The stack gives a return address as that of its call.
  for (uint64_t shown : {pc, pc - 1}) {
    for (const char* lead : {" 0x", " 0x0000", " 0x000000"}) {
      const std::string address = absl::StrCat(lead, absl::Hex(shown), " ");
      size_t at = report.rfind(address);
      if (at == kNotFound) continue;
      if (keeps_inlined)
        at = report.find(address, report.rfind(" #0 ", at) + 1);
      return report.substr(report.rfind('\n', at) + 1);
    }
  }
  return report;
}

// A frame is "main.f(0x1, 0x2)" and then "\t/src/f.go:12 +0x1d".
std::vector<Frame> GoStack(absl::string_view text) {
  text.remove_prefix(std::min(text.find("\ngoroutine "), text.size()));
  std::vector<Frame> frames;
  absl::string_view call;
  for (absl::string_view line :
       absl::StrSplit(text.substr(0, text.find("\n\n")), '\n')) {
    if (!absl::ConsumePrefix(&line, "\t")) {
      call = line.substr(0, line.rfind('('));
    } else if (call == "panic") {
      frames.clear();
    } else {
      frames.push_back(
          {{call.data(), call.size()}, line.substr(0, line.find(" +0x"))});
    }
  }
  return frames;
}

bool IsRuntime(const Frame& frame) {
  return Any(kRuntimePrefixes, frame.function, absl::StartsWith) ||
         absl::StrContains(frame.function, " fuzzer::(anonymous") ||
         std::count(std::begin(kRuntimeNames), std::end(kRuntimeNames),
                    frame.function) > 0 ||
         Any(kRuntimeLibraries, frame.place, absl::StrContains) ||
         IsInterceptor(frame);
}

bool IsStandardLibrary(const Frame& frame) {
  return Any(kStandardNamespaces, frame.function, absl::StartsWith) ||
         Any(kStandardFolders, frame.place, absl::StrContains);
}

}  // namespace cerebro
