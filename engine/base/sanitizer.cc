#include "engine/base/sanitizer.h"

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace cerebro {

int64_t AsanOption(absl::string_view name, int64_t otherwise) {
  // In ASan's order. LSan's options are also those that all sanitizers share.
  const char* const sources[] = {CallIfLinked(__asan_default_options),
                                 CallIfLinked(__lsan_default_options),
                                 getenv("ASAN_OPTIONS"),
                                 getenv("LSAN_OPTIONS")};
  int64_t value = otherwise;
  for (const char* source : sources) {
    for (absl::string_view option : absl::StrSplit(
             absl::NullSafeStringView(source), absl::ByAnyChar(" ,:\t\r\n"))) {
      if (!absl::ConsumePrefix(&option, name) ||
          !absl::ConsumePrefix(&option, "="))
        continue;
      if (option.size() > 1 && (option[0] == '"' || option[0] == '\''))
        option = option.substr(1, option.size() - 2);
      if (!absl::SimpleAtoi(option, &value))
        value = option != "false" && option != "no" ? 1 : 0;
    }
  }
  return value;
}

}  // namespace cerebro
