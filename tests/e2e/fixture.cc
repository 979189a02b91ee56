#include "tests/e2e/fixture.h"

#include <regex.h>
#include <sha1.h>

#include <algorithm>
#include <sstream>

namespace cerebro::test {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

Words Join(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words Lines(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string Sha1Of(const std::string& content) {
  char digest[SHA1_DIGEST_STRING_LENGTH];
  return SHA1Data(reinterpret_cast<const uint8_t*>(content.data()),
                  content.size(), digest);
}

std::string Harness(const std::string& name) {
  return SourcePath("tests/e2e/harnesses/" + name);
}

Words CoverageFlags(const std::string& sanitizer) {
  Words flags = {"-fsanitize=fuzzer-no-link"};
  if (sanitizer == kBare) {
    flags.emplace_back("-fno-sanitize-link-runtime");
  } else if (!sanitizer.empty()) {
    flags.push_back("-fsanitize=" + sanitizer);
  }
  if (sanitizer == "undefined") flags.emplace_back("-fno-sanitize-recover=all");
  return flags;
}

std::string Target(const std::string& sanitizer) {
  return Build({.files = {Harness("target.c"), Harness("actions.c")},
                .flags = CoverageFlags(sanitizer)});
}

std::string TargetWithLibFuzzer(const std::string& sanitizer) {
  return Build({.files = {Harness("target.c"), Harness("actions.c")},
                .flags = Join(CoverageFlags(sanitizer), {"-fsanitize=fuzzer"}),
                .links_engine = false});
}

std::string Compares(const std::string& sanitizer) {
  return Build(
      {.files = {Harness("compares.c")}, .flags = CoverageFlags(sanitizer)});
}

Words Matches(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED) != 0) {
    ADD_FAILURE() << "bad pattern " << pattern;
    return {};
  }
  Words found;
  for (const std::string& line : Lines(text)) {
    regmatch_t groups[2];
    if (regexec(&compiled, line.c_str(), 2, groups, 0) != 0) continue;
    const regmatch_t& group = groups[groups[1].rm_so >= 0 ? 1 : 0];
    found.push_back(line.substr(group.rm_so, group.rm_eo - group.rm_so));
  }
  regfree(&compiled);
  return found;
}

int64_t LastNumber(const std::string& text, const std::string& pattern) {
  const Words found = Matches(text, pattern);
  return found.empty() ? -1 : std::stoll(found.back());
}

AssertionResult Ends(const Ended& ended, int status, const Words& texts) {
  if (ended.status != status) {
    return AssertionFailure() << "expected " << status << " but got " << ended;
  }
  for (const std::string& text : texts) {
    if (!ended.Logged(text)) {
      return AssertionFailure() << "no '" << text << "' with " << ended;
    }
  }
  return AssertionSuccess();
}

Command Sandbox::Fuzzer(const std::string& program, const Words& arguments,
                        const Words& environment) const {
  Words defaults = {"TMPDIR=" + MakeDir("tmp")};
  if (std::count(environment.begin(), environment.end(), "SYMBOLIZE=1") == 0) {
    for (const std::string tool : {"A", "L", "M", "T", "UB"}) {
      defaults.push_back(tool + "SAN_OPTIONS=symbolize=0:halt_on_error=1");
    }
  }
  return {Join({program, "-seed=1"}, arguments), Join(defaults, environment),
          path()};
}

Ended Sandbox::Run(const std::string& program, const Words& arguments,
                   const Words& environment) const {
  return RunProcess(Fuzzer(program, arguments, environment));
}

void Sandbox::Fill(const std::string& folder, const Words& inputs) const {
  MakeDir(folder);
  for (size_t i = 0; i < inputs.size(); ++i) {
    Write(folder + "/" + std::to_string(1000 + i), inputs[i]);
  }
}

Words Sandbox::Artifacts() const {
  Words names;
  for (const char* kind : {"crash-", "leak-", "oom-", "timeout-"}) {
    names = Join(names, List(".", kind));
  }
  return names;
}

AssertionResult Sandbox::Saved(const Ended& ended, const std::string& kind,
                               const std::string& start) const {
  const Words paths = Matches(ended.log, "Test unit written to (.*)");
  if (paths.size() != 1 || !Has(paths[0])) {
    return AssertionFailure() << "expected one saved input with " << ended;
  }
  const std::string input = Read(paths[0]);
  if (!input.starts_with(start) ||
      !paths[0].ends_with(kind + "-" + Sha1Of(input))) {
    return AssertionFailure() << paths[0] << " holds '" << input << "'";
  }
  return AssertionSuccess();
}

AssertionResult Sandbox::IsWhole(const std::string& folder) const {
  const std::string prefix = folder + "/";
  for (const std::string& name : List(folder)) {
    if (name != Sha1Of(Read(prefix + name))) {
      return AssertionFailure() << name << " is not named by its content";
    }
  }
  return AssertionSuccess();
}

}  // namespace cerebro::test
