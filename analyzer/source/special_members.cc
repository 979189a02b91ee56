#include "analyzer/source/special_members.h"

#include <algorithm>

#include "absl/strings/string_view.h"
#include "analyzer/source/cursor.h"

namespace cerebro::source {
namespace {

// Standard templates that destroy objects of their argument types.
constexpr absl::string_view kOwners[] = {
    "array",    "deque",    "forward_list",  "list",         "map",
    "multimap", "multiset", "optional",      "pair",         "queue",
    "set",      "stack",    "shared_ptr",    "tuple",        "unique_ptr",
    "variant",  "vector",   "unordered_map", "unordered_set"};

// libclang shows no members for an instance of a template.
std::vector<CXCursor> MembersOf(CXCursor record) {
  std::vector<CXCursor> members = Children(record);
  if (std::none_of(members.begin(), members.end(), [](CXCursor member) {
        return clang_isDeclaration(member.kind) != 0;
      })) {
    members = Children(clang_getCursorDefinition(PatternOf(record)));
  }
  return members;
}

bool IsOfKind(CXCursor member, SpecialMember kind) {
  switch (kind) {
    case SpecialMember::kDefaultConstructor:
      return clang_CXXConstructor_isDefaultConstructor(member) != 0;
    case SpecialMember::kCopy:
      return clang_CXXConstructor_isCopyConstructor(member) != 0;
    case SpecialMember::kMove:
      return clang_CXXConstructor_isMoveConstructor(member) != 0;
    case SpecialMember::kDestructor:
      return member.kind == CXCursor_Destructor;
  }
  return false;
}

std::vector<CXCursor> OwnedBy(CXCursor record) {
  std::vector<CXCursor> owned;
  if (std::count(std::begin(kOwners), std::end(kOwners), Spelling(record)) >
      0) {
    const CXType type = clang_getCursorType(record);
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); ++i) {
      owned.push_back(ClassOf(clang_Type_getTemplateArgumentAsType(type, i)));
    }
  }
  return owned;
}

}  // namespace

std::vector<CXCursor> SubobjectsOf(CXCursor record) {
  std::vector<CXCursor> classes;
  for (const CXCursor member : MembersOf(record)) {
    if (member.kind == CXCursor_CXXBaseSpecifier) {
      classes.push_back(ClassOf(clang_getCursorType(member)));
    }
  }
  if (record.kind != CXCursor_UnionDecl) {
    clang_Type_visitFields(
        clang_getCursorType(record),
        [](CXCursor field, CXClientData data) {
          static_cast<std::vector<CXCursor>*>(data)->push_back(
              ClassOf(clang_getCursorType(field)));
          return CXVisit_Continue;
        },
        &classes);
  }
  std::erase_if(classes, IsNull);
  return classes;
}

std::vector<CXCursor> FindSpecialMembers(CXCursor record, SpecialMember kind) {
  std::vector<CXCursor> found;
  std::vector<CXCursor> pending = {record};
  CursorSet seen;
  while (!pending.empty()) {
    const CXCursor current = pending.back();
    pending.pop_back();
    if (IsNull(current) || !seen.insert(current).second) continue;
    std::vector<CXCursor> inner;
    if (IsInSystemHeader(current)) {
      if (kind == SpecialMember::kDestructor) inner = OwnedBy(current);
    } else {
      const std::vector<CXCursor> members = MembersOf(current);
      const auto own =
          std::find_if(members.begin(), members.end(),
                       [&](CXCursor member) { return IsOfKind(member, kind); });
      if (own != members.end()) {
        found.push_back(*own);
      } else {
        inner = SubobjectsOf(current);
      }
    }
    pending.insert(pending.end(), inner.begin(), inner.end());
  }
  return found;
}

}  // namespace cerebro::source
