#ifndef CEREBRO_ANALYZER_SOURCE_BODY_H_
#define CEREBRO_ANALYZER_SOURCE_BODY_H_

#include <clang-c/Index.h>

#include <string>
#include <utility>
#include <vector>

#include "analyzer/source/token_metrics.h"

namespace cerebro::source {

// Starts the type key of a pointer to a member, to keep it from plain pointers.
inline constexpr char kMemberKey[] = "member ";

// What the code of one function, lambda or initializer refers to. Functions
// are given as the declarations that the code names.
struct Body {
  std::vector<CXCursor> calls;
  std::vector<CXCursor> virtual_calls;
  // Functions that it hands to a system function such as qsort.
  std::vector<CXCursor> callbacks;
  // In a template: the overloads among which each instance will choose.
  std::vector<CXCursor> candidates;
  // The type keys of the pointers that it calls through.
  std::vector<std::string> pointer_calls;
  // Functions whose address it takes, each with the type key of the pointer.
  std::vector<std::pair<CXCursor, std::string>> addresses;
  TokenHints hints;
};

// Does not enter the lambdas and classes in `root`: `hints.nested` lists them.
Body ReadBody(CXCursor root, bool is_cxx);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_BODY_H_
