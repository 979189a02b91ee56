// What is kept of a translation unit once it is parsed.

#ifndef CEREBRO_ANALYZER_SOURCE_UNIT_SUMMARY_H_
#define CEREBRO_ANALYZER_SOURCE_UNIT_SUMMARY_H_

#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro::source {

// Names a function in a way that holds across translation units.
struct Reference {
  // UnitFunction::key if this unit has the definition, else Clang's USR.
  std::string key;
  // The USR of its template, to try if nothing has `key`.
  std::string fallback;
  // What to call it if nothing defines it. Empty for a system function.
  std::string name;

  bool operator<(const Reference& other) const {
    return std::tie(key, fallback, name) <
           std::tie(other.key, other.fallback, other.name);
  }
};

struct Calls {
  std::set<Reference> direct;
  std::set<Reference> indirect;
  // Keys of virtual methods and of pointer types: see UnitSummary::targets.
  std::set<std::string> dispatched;
};

void Merge(const Calls& from, Calls& into);

struct UnitFunction {
  std::string key;  // Equal in every unit that includes this definition.
  std::string usr;  // Empty if other units cannot refer to it.
  std::string name;
  std::string parameters;  // Empty in C.
  std::set<std::string> linkage_names;
  std::string file;  // Absolute, with no symbolic links.
  unsigned line = 0;
  unsigned offset = 0;
  bool is_local = false;
  bool is_inline = false;
  bool is_template = false;
  bool has_instance = false;
  double cyclomatic = 1;
  double halstead_bugs = 0;
  Calls calls;
  // What a template may call, for use if no unit has an instance of it.
  std::set<Reference> candidates;
};

struct UnitSummary {
  std::string error;  // The first one. There may be functions all the same.
  std::vector<UnitFunction> functions;
  // Where a dispatched call can land: the overriders of a virtual method, and
  // the functions whose address is taken as a pointer type.
  std::set<std::pair<std::string, Reference>> targets;
  // The first key also reaches the targets of the second: a pointer to a
  // virtual method reaches its overriders.
  std::set<std::pair<std::string, std::string>> aliases;
};

// For the way from a worker process to its parent.
std::string EncodeSummary(const UnitSummary& summary);
UnitSummary DecodeSummary(absl::string_view bytes);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_UNIT_SUMMARY_H_
