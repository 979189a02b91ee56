#ifndef CEREBRO_TESTS_E2E_DIFFERENTIAL_WAYS_H_
#define CEREBRO_TESTS_E2E_DIFFERENTIAL_WAYS_H_

// What the tables of bugs and of habits are crossed with.

#include <string>

#include "tests/e2e/fixture.h"

namespace cerebro::test {

inline constexpr const char* kCompilers[] = {"clang++-14", "clang++-19",
                                             "clang++-22"};

enum class Engine { kCerebro, kLibFuzzer };

// `sanitizer` is as for CoverageFlags().
inline std::string BuildFor(Engine engine, const std::string& compiler,
                            const std::string& sanitizer, const Words& files,
                            const Words& flags = {}) {
  Words all = Join(CoverageFlags(sanitizer), flags);
  if (engine == Engine::kLibFuzzer) all.emplace_back("-fsanitize=fuzzer");
  return Build({.compiler = compiler,
                .files = files,
                .flags = Join(all, {"-std=c++17", "-w"}),
                .links_engine = engine == Engine::kCerebro});
}

inline std::string TablePath(const std::string& name) {
  return SourcePath("tests/e2e/differential/" + name);
}

// A way to come to the input "B".
struct Way {
  std::string name;
  Words seeds;  // Go into "corpus".
  Words ours;
  Words theirs;  // The same work for libFuzzer.
  bool saves;
};

// `runs` bounds those that have to find it.
inline std::vector<Way> Ways(int runs) {
  const Words fuzz = {"-runs=" + std::to_string(runs), "corpus"};
  const Words fork = Join({"-fork=2", "-ignore_ooms=0"}, fuzz);
  return {{"file", {"B"}, {"corpus/1000"}, {"corpus/1000"}, false},
          {"seed", {"B"}, {"-runs=0", "corpus"}, {"-runs=0", "corpus"}, true},
          {"fuzzing", {"A"}, fuzz, fuzz, true},
          {"regress",
           {"A", "B"},
           {"-regress=1", "corpus"},
           {"corpus/1000", "corpus/1001"},
           false},
          {"fork", {"A"}, fork, fork, true}};
}

// A test's name takes only letters, digits and underscores.
inline std::string AsName(std::string text) {
  for (char& c : text) c = isalnum(c) != 0 ? c : '_';
  return text;
}

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_E2E_DIFFERENTIAL_WAYS_H_
