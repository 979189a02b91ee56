// Thin helpers over libclang's C interface.

#ifndef CEREBRO_ANALYZER_SOURCE_CURSOR_H_
#define CEREBRO_ANALYZER_SOURCE_CURSOR_H_

#include <clang-c/Index.h>

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"

namespace cerebro::source {

struct CursorHash {
  size_t operator()(const CXCursor& cursor) const {
    return absl::Hash<unsigned>()(clang_hashCursor(cursor));
  }
};
struct CursorEqual {
  bool operator()(const CXCursor& a, const CXCursor& b) const {
    return clang_equalCursors(a, b) != 0;
  }
};
using CursorSet = absl::flat_hash_set<CXCursor, CursorHash, CursorEqual>;
// Values keep their addresses as the map grows.
template <typename Value>
using CursorMap = absl::node_hash_map<CXCursor, Value, CursorHash, CursorEqual>;

// A place in a file. Inside a macro it is where the argument is written, or
// else where the macro is used.
struct Position {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;
};
Position PositionOf(CXSourceLocation location);
Position StartOf(CXCursor cursor);
Position EndOf(CXCursor cursor);

// Copies and frees `text`.
std::string Take(CXString text);
std::string Spelling(CXCursor cursor);

inline bool IsNull(CXCursor cursor) { return clang_isInvalid(cursor.kind); }
bool IsFunction(CXCursor cursor);
bool IsClass(CXCursor cursor);
bool IsInSystemHeader(CXCursor cursor);

// Calls `visitor` with each child and its parent.
void Visit(CXCursor root,
           absl::FunctionRef<CXChildVisitResult(CXCursor, CXCursor)> visitor);
std::vector<CXCursor> Children(CXCursor parent);

// Returns the template, or member of one, that `cursor` is an instance of; or
// `cursor` itself.
CXCursor PatternOf(CXCursor cursor);

// Returns the class of an object or array of `type`, or a null cursor.
CXCursor ClassOf(CXType type);

// Returns the operator() of a lambda's or other class, or a null cursor.
CXCursor CallOperatorOf(CXCursor record);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_CURSOR_H_
