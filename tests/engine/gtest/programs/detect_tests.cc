// Fuzz tests of the libraries that -detect is tested on.

#include <cerebro/fuzz_test.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

extern "C" {
// In detect_library.cc, as a test's own calls do not fail.
char* CopyOrCrash(int size);
char* CopyOrNull(int size);
int ReadsUnwritten(int size);
}

CEREBRO_FUZZ_TEST(Detect, Crashes, int size) { free(CopyOrCrash(size)); }

CEREBRO_FUZZ_TEST(Detect, ReportsFailure, const std::vector<int>& sizes) {
  const auto own = std::make_unique<std::string>(sizes.size() + 100, 'x');
  char* const copy = CopyOrNull(1);
  ASSERT_NE(copy, nullptr);
  free(copy);
}

CEREBRO_FUZZ_TEST(Detect, ReadsUnwritten, int size) { ReadsUnwritten(size); }
