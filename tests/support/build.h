#ifndef CEREBRO_TESTS_SUPPORT_BUILD_H_
#define CEREBRO_TESTS_SUPPORT_BUILD_H_

#include <string>
#include <vector>

namespace cerebro::test {

// The absolute path of libcerebro_engine.a.
std::string EngineArchive();

// The absolute path of a file of the project, such as "docs/flags.md".
std::string SourcePath(const std::string& relative);

// One run of a compiler. By default it makes a fuzzer with no sanitizer.
struct Recipe {
  std::string compiler = "clang";
  // Absolute paths of sources, objects and libraries.
  std::vector<std::string> files = {};
  // One more source: C++ if the compiler's name holds "++", else C.
  std::string text = {};
  // These follow "-g -O1" and the inputs.
  std::vector<std::string> flags = {"-fsanitize=fuzzer-no-link"};
  bool links_engine = true;
  std::string name = "fuzzer";  // Of the output; end an object's with ".o".
  // Files that it includes, and whose change is to have it made again.
  std::vector<std::string> headers = {};
};

// Returns the output's path, or aborts with the compiler's messages.
//
// Outputs are kept in the build folder and shared by all tests, so nothing may
// be written beside them. One is made again when the recipe, its files or the
// engine change; other headers are not followed.
std::string Build(const Recipe& recipe);

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_SUPPORT_BUILD_H_
