#include "analyzer/source/cursor.h"

namespace cerebro::source {

Position PositionOf(CXSourceLocation location) {
  Position position;
  clang_getFileLocation(location, &position.file, &position.line, nullptr,
                        &position.offset);
  return position;
}

Position StartOf(CXCursor cursor) {
  const Position start =
      PositionOf(clang_getRangeStart(clang_getCursorExtent(cursor)));
  // `void f(auto)` starts at a `template` keyword that is not there.
  return start.file != nullptr ? start
                               : PositionOf(clang_getCursorLocation(cursor));
}

Position EndOf(CXCursor cursor) {
  const Position end =
      PositionOf(clang_getRangeEnd(clang_getCursorExtent(cursor)));
  if (end.file != nullptr) return end;
  const std::vector<CXCursor> children = Children(cursor);
  return children.empty() ? end : EndOf(children.back());
}

std::string Take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return copy;
}

std::string Spelling(CXCursor cursor) {
  return Take(clang_getCursorSpelling(cursor));
}

bool IsFunction(CXCursor cursor) {
  switch (cursor.kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_Destructor:
    case CXCursor_ConversionFunction:
    case CXCursor_FunctionTemplate:
      return true;
    default:
      return false;
  }
}

bool IsClass(CXCursor cursor) {
  switch (cursor.kind) {
    case CXCursor_StructDecl:
    case CXCursor_ClassDecl:
    case CXCursor_UnionDecl:
    case CXCursor_ClassTemplate:
    case CXCursor_ClassTemplatePartialSpecialization:
      return true;
    default:
      return false;
  }
}

bool IsInSystemHeader(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

void Visit(CXCursor root,
           absl::FunctionRef<CXChildVisitResult(CXCursor, CXCursor)> visitor) {
  clang_visitChildren(
      root,
      [](CXCursor cursor, CXCursor parent, CXClientData data) {
        return (*static_cast<decltype(visitor)*>(data))(cursor, parent);
      },
      &visitor);
}

std::vector<CXCursor> Children(CXCursor parent) {
  std::vector<CXCursor> children;
  Visit(parent, [&](CXCursor child, CXCursor /*parent*/) {
    children.push_back(child);
    return CXChildVisit_Continue;
  });
  return children;
}

CXCursor PatternOf(CXCursor cursor) {
  for (CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);
       !IsNull(pattern); pattern = clang_getSpecializedCursorTemplate(cursor)) {
    cursor = pattern;
  }
  return cursor;
}

CXCursor ClassOf(CXType type) {
  type = clang_getCanonicalType(type);
  while (clang_getArrayElementType(type).kind != CXType_Invalid) {
    type = clang_getArrayElementType(type);
  }
  const CXCursor declaration = clang_getTypeDeclaration(type);
  return IsClass(declaration) ? declaration : clang_getNullCursor();
}

CXCursor CallOperatorOf(CXCursor record) {
  if (IsNull(record)) return record;
  for (const CXCursor member : Children(record)) {
    if (IsFunction(member) && Spelling(member) == "operator()") return member;
  }
  return clang_getNullCursor();
}

}  // namespace cerebro::source
