#ifndef CEREBRO_ANALYZER_SOURCE_LINKER_H_
#define CEREBRO_ANALYZER_SOURCE_LINKER_H_

#include <map>
#include <set>
#include <string>
#include <utility>

#include "analyzer/model/profile.h"
#include "analyzer/source/unit_summary.h"

namespace cerebro::source {

// Joins the summaries of translation units into a profile. The order in which
// they are added has no effect on it.
class Linker {
 public:
  // `file` is the unit's source file.
  void Add(const std::string& file, UnitSummary summary);

  Profile Link() const;

 private:
  struct Definition {
    UnitFunction function;
    std::set<std::string> units;  // Base names.
  };

  std::map<std::string, Definition> definitions_;  // By key.
  std::map<std::string, std::set<Reference>> targets_;
  std::set<std::pair<std::string, std::string>> aliases_;
};

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_LINKER_H_
