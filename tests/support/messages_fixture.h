#ifndef CEREBRO_TESTS_SUPPORT_MESSAGES_FIXTURE_H_
#define CEREBRO_TESTS_SUPPORT_MESSAGES_FIXTURE_H_

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "tests/support/campaign_fixture.h"

// For tests on e2e/harnesses/messages.c.

namespace cerebro::test {

inline std::string MessagesPath() {
  return SourcePath("tests/e2e/harnesses/messages.c");
}

inline std::string Messages(Words flags = {}) {
  flags.emplace_back("-fsanitize=fuzzer-no-link");
  return Build({.files = {MessagesPath()}, .flags = std::move(flags)});
}

// The number of the line with that name.
inline int LineOf(const std::string& name) {
  const std::string text = ReadWholeFile(MessagesPath());
  const size_t at = text.find("// [" + name + "]");
  EXPECT_NE(at, std::string::npos) << name;
  return 1 + std::count(text.begin(), text.begin() + std::min(at, text.size()),
                        '\n');
}

// One that has added those lines, given in their order.
inline std::string DiffOf(const Words& names,
                          const std::string& path = "harnesses/messages.c") {
  const std::string text = ReadWholeFile(MessagesPath());
  std::string diff = absl::StrCat("--- a/", path, "\n+++ b/", path, "\n");
  int added = 0;
  for (const std::string& name : names) {
    const size_t begin = text.rfind('\n', text.find("// [" + name + "]")) + 1;
    absl::StrAppend(&diff, "@@ -", LineOf(name) - ++added, ",0 +", LineOf(name),
                    " @@\n+",
                    text.substr(begin, text.find('\n', begin) + 1 - begin));
  }
  return diff;
}

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_SUPPORT_MESSAGES_FIXTURE_H_
