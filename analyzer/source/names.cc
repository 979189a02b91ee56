#include "analyzer/source/names.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "analyzer/source/cursor.h"

namespace cerebro::source {
namespace {

// Clang spells a type that has no name by its path, which would make a profile
// depend on where the source lies.
std::string WithoutPaths(std::string text) {
  for (const char* opening : {"(unnamed ", "(anonymous s", "(anonymous u",
                              "(anonymous c", "(lambda at "}) {
    for (size_t start = text.find(opening); start != std::string::npos;
         start = text.find(opening, start)) {
      const size_t end = text.find(')', text.find(':', start));
      text.replace(start, end == std::string::npos ? end : end + 1 - start,
                   "unnamed");
    }
  }
  return text;
}

std::string TypeName(CXType type) {
  return WithoutPaths(Take(clang_getTypeSpelling(type)));
}

std::string CanonicalName(CXType type) {
  return absl::StrReplaceAll(TypeName(clang_getCanonicalType(type)),
                             {{"struct ", ""},
                              {"union ", ""},
                              {"enum ", ""},
                              {"_Bool", "bool"},
                              {"(void)", "()"}});
}

std::string ScopeName(CXCursor scope) {
  if (scope.kind == CXCursor_Namespace) return Spelling(scope);
  if (!IsClass(scope)) return "";
  std::string name = Spelling(scope);
  if (name.empty()) {
    // `typedef struct {...} Name`
    name = TypeName(clang_getCursorType(scope));
    return name.substr(name.rfind(':') + 1);
  }
  const bool specialized = scope.kind != CXCursor_ClassTemplate &&
                           !IsNull(clang_getSpecializedCursorTemplate(scope));
  return WithoutPaths(specialized ? Take(clang_getCursorDisplayName(scope))
                                  : name);
}

std::string OwnName(CXCursor declaration) {
  const std::string name = Spelling(declaration);
  if (!absl::StartsWith(name, "operator")) {
    return name.substr(0, name.find('<'));  // A template's constructor.
  }
  if (absl::StrContains(name, "type-parameter-")) {
    return "operator " + TypeName(clang_getCursorResultType(declaration));
  }
  return WithoutPaths(name);
}

}  // namespace

std::string QualifiedName(CXCursor declaration) {
  std::string name = OwnName(declaration);
  for (CXCursor scope = clang_getCursorSemanticParent(declaration);
       clang_isDeclaration(scope.kind) && !IsFunction(scope);
       scope = clang_getCursorSemanticParent(scope)) {
    const std::string prefix = ScopeName(scope);
    if (!prefix.empty()) name = absl::StrCat(prefix, "::", name);
  }
  return name;
}

std::string ParameterList(CXCursor function) {
  const CXType type = clang_getCursorType(function);
  std::string list = "(";
  for (int i = 0; i < clang_getNumArgTypes(type); ++i) {
    absl::StrAppend(&list, i > 0 ? ", " : "",
                    TypeName(clang_getArgType(type, i)));
  }
  if (clang_isFunctionTypeVariadic(type)) {
    list += list.size() > 1 ? ", ..." : "...";
  }
  list += clang_CXXMethod_isConst(function) ? ") const" : ")";
  const CXRefQualifierKind reference = clang_Type_getCXXRefQualifier(type);
  if (reference == CXRefQualifier_LValue) list += " &";
  if (reference == CXRefQualifier_RValue) list += " &&";
  return list;
}

CXType FunctionTypeOf(CXType type) {
  type = clang_getCanonicalType(type);
  if (clang_getPointeeType(type).kind != CXType_Invalid) {
    type = clang_getPointeeType(type);
  }
  const bool is_function =
      type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
  return is_function ? type : CXType{CXType_Invalid, {}};
}

std::string TypeKey(CXType type) {
  type = FunctionTypeOf(type);
  if (type.kind == CXType_Invalid) return "";
  std::string key = CanonicalName(clang_getResultType(type)) + "(";
  for (int i = 0; i < clang_getNumArgTypes(type); ++i) {
    absl::StrAppend(&key, CanonicalName(clang_getArgType(type, i)), ",");
  }
  const bool variadic =
      type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type);
  return key + (variadic ? "...)" : ")");
}

std::string LooseTypeKey(CXType type, int arguments) {
  return absl::StrCat(CanonicalName(clang_getResultType(FunctionTypeOf(type))),
                      "(?", arguments, ")");
}

}  // namespace cerebro::source
