#ifndef CEREBRO_INTERNAL_SETTINGS_H_
#define CEREBRO_INTERNAL_SETTINGS_H_

#include <locale>
#include <sstream>
#include <string>
#include <vector>

#include "cerebro/internal/test_parts.h"

namespace cerebro::internal {

// What CEREBRO_FUZZ_SETTINGS gives. Paths start at the test's source file.
class Settings {
 public:
  // Of an ordinary run. Each gives way to its CEREBRO_FUZZ_ variable.
  const Settings& Runs(int count) const {
    return Set(Setting::kRuns, std::to_string(count));
  }
  const Settings& Seconds(int seconds) const {
    return Set(Setting::kSeconds, std::to_string(seconds));
  }
  // For one input, also under --fuzz.
  const Settings& Timeout(int seconds) const {
    return Set(Setting::kTimeout, std::to_string(seconds));
  }

  // These add up.
  const Settings& Dictionary(const std::string& file) const {
    return Set(Setting::kDictionary, file);
  }
  const Settings& Tokens(const std::vector<std::string>& tokens) const {
    for (const std::string& token : tokens) Set(Setting::kToken, token);
    return *this;
  }
  // A folder of files to start from. It is only read.
  const Settings& Seeds(const std::string& folder) const {
    return Set(Setting::kSeeds, folder);
  }
  // One of the engine's, such as "-max_len=100".
  const Settings& Flag(const std::string& flag) const {
    return Set(Setting::kFlag, flag);
  }

  // An ordinary run fails unless so many in a hundred of the inputs that are
  // not skipped get this CEREBRO_LABEL.
  const Settings& LeastShare(const std::string& label, double percent) const {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << percent << ' ' << label;
    return Set(Setting::kLeastShare, text.str());
  }

  template <typename Name>
  static Settings Of() {
    Settings settings;
    Name::CerebroForEach([&settings](auto* test, int /*index*/) {
      settings.tests_.push_back(
          &test_of<std::remove_pointer_t<decltype(test)>>);
    });
    return settings;
  }

 private:
  const Settings& Set(Setting setting, const std::string& text) const {
    for (FuzzTest* test : tests_)
      cerebro_fuzz_test_v3_set(test, setting, TextOf(text));
    return *this;
  }

  std::vector<FuzzTest*> tests_;
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_SETTINGS_H_
