#include "analyzer/source/body.h"

#include <algorithm>
#include <climits>

#include "absl/strings/match.h"
#include "analyzer/source/cursor.h"
#include "analyzer/source/names.h"
#include "analyzer/source/special_members.h"

namespace cerebro::source {
namespace {

bool IsCast(CXCursor cursor) {
  return cursor.kind == CXCursor_CStyleCastExpr ||
         cursor.kind == CXCursor_CXXStaticCastExpr ||
         cursor.kind == CXCursor_CXXReinterpretCastExpr ||
         cursor.kind == CXCursor_CXXFunctionalCastExpr;
}

// Looks through parentheses, casts, `*` and `&`.
CXCursor Strip(CXCursor expression) {
  while (expression.kind == CXCursor_UnexposedExpr ||
         expression.kind == CXCursor_ParenExpr ||
         expression.kind == CXCursor_UnaryOperator || IsCast(expression)) {
    const std::vector<CXCursor> children = Children(expression);
    if (children.empty() || (children.size() > 1 && !IsCast(expression))) break;
    expression = children.back();
  }
  return expression;
}

// Returns the function that `expression` names, or a null cursor.
CXCursor NamedFunction(CXCursor expression) {
  expression = Strip(expression);
  if (expression.kind == CXCursor_DeclRefExpr ||
      expression.kind == CXCursor_MemberRefExpr) {
    const CXCursor function = clang_getCursorReferenced(expression);
    if (IsFunction(function)) return function;
  }
  return clang_getNullCursor();
}

// Returns the type key of a std::function or the like, or "".
std::string WrapperKey(CXType type) {
  type = clang_getCanonicalType(type);
  if (clang_Type_getNumTemplateArguments(type) != 1) return "";
  const CXType argument = clang_Type_getTemplateArgumentAsType(type, 0);
  return clang_getCanonicalType(argument).kind == CXType_FunctionProto
             ? TypeKey(argument)
             : "";
}

CXCursorKind KindOf(CXCursor function) {
  return function.kind == CXCursor_FunctionTemplate
             ? clang_getTemplateCursorKind(function)
             : function.kind;
}

class BodyReader {
 public:
  BodyReader(CXCursor root, bool is_cxx) : root_(root), is_cxx_(is_cxx) {}

  Body Read() && {
    body_.hints.is_cxx = is_cxx_;
    body_.hints.code_start = UINT_MAX;
    const bool is_constructor = KindOf(root_) == CXCursor_Constructor;
    for (const CXCursor child : Children(root_)) {
      const bool initializes = is_constructor && clang_isExpression(child.kind);
      if (initializes) NoteInitializer(child);
      if (initializes || clang_isStatement(child.kind)) {
        body_.hints.code_start =
            std::min(body_.hints.code_start, StartOf(child).offset);
      }
    }
    Walk(root_);
    if (is_constructor) AddImplicitConstruction();
    if (root_.kind == CXCursor_Destructor) {
      for (const CXCursor part : SubobjectsOf(Owner())) Destroy(part);
    }
    return std::move(body_);
  }

 private:
  CXCursor Owner() const { return clang_getCursorSemanticParent(root_); }

  void Walk(CXCursor root) {
    Visit(root, [this](CXCursor cursor, CXCursor parent) {
      return Enter(cursor, parent) ? CXChildVisit_Recurse
                                   : CXChildVisit_Continue;
    });
  }

  // Returns whether the children are of interest.
  bool Enter(CXCursor cursor, CXCursor parent) {
    if (cursor.kind == CXCursor_LambdaExpr || (is_cxx_ && IsClass(cursor))) {
      body_.hints.nested.push_back(cursor);
      return false;
    }
    if (clang_isDeclaration(cursor.kind) || cursor.kind == CXCursor_LabelRef) {
      body_.hints.names.insert(
          PositionOf(clang_getCursorLocation(cursor)).offset);
    }
    switch (cursor.kind) {
      case CXCursor_UnaryExpr:  // sizeof and its kin run nothing.
        return false;
      case CXCursor_CallExpr:
        OnCall(cursor, parent);
        break;
      case CXCursor_DeclRefExpr:
      case CXCursor_MemberRefExpr:
        OnReference(cursor);
        break;
      case CXCursor_OverloadedDeclRef:
        for (unsigned i = 0; i < clang_getNumOverloadedDecls(cursor); ++i) {
          const CXCursor candidate = clang_getOverloadedDecl(cursor, i);
          if (IsFunction(candidate)) body_.candidates.push_back(candidate);
        }
        break;
      case CXCursor_VarDecl:
        if (is_cxx_ && clang_Cursor_hasVarDeclGlobalStorage(cursor) == 0) {
          Destroy(ClassOf(clang_getCursorType(cursor)));
        }
        break;
      case CXCursor_CXXDeleteExpr:
        OnDelete(cursor);
        break;
      default:
        if (IsCast(cursor)) OnCast(cursor);
    }
    return true;
  }

  void OnCall(CXCursor call, CXCursor parent) {
    CXCursor callee = clang_getCursorReferenced(call);
    // For `f()()` libclang names f as the callee of both calls.
    if (!IsFunction(callee) || IsCallOfResult(call, callee)) {
      const std::vector<CXCursor> children = Children(call);
      if (children.empty()) return;
      callee = NamedFunction(children[0]);
      if (IsNull(callee)) return OnPointerCall(call, children[0]);
    }
    if (callee.kind == CXCursor_Constructor) {
      OnConstruction(call, parent);
    } else {
      ++pending_callees_[callee];
    }
    // libclang overlooks that an operator can be virtual too.
    const bool is_operator = callee.kind != CXCursor_FunctionDecl &&
                             absl::StartsWith(Spelling(callee), "operator");
    const bool is_virtual = clang_Cursor_isDynamicCall(call) ||
                            (is_operator && clang_CXXMethod_isVirtual(callee));
    (is_virtual ? body_.virtual_calls : body_.calls).push_back(callee);
    if (is_operator) OnOperator(call, callee);
    if (callee.kind == CXCursor_FunctionDecl && IsInSystemHeader(callee)) {
      for (int i = 0; i < clang_Cursor_getNumArguments(call); ++i) {
        const CXCursor given = NamedFunction(clang_Cursor_getArgument(call, i));
        if (!IsNull(given)) body_.callbacks.push_back(given);
      }
    }
  }

  static bool IsCallOfResult(CXCursor call, CXCursor callee) {
    CXType result = clang_getCanonicalType(clang_getCursorResultType(callee));
    if (result.kind == CXType_LValueReference) {
      result = clang_getPointeeType(result);
    }
    if (FunctionTypeOf(result).kind == CXType_Invalid) return false;
    const std::vector<CXCursor> children = Children(call);
    if (children.empty()) return false;
    const CXCursor inner = Strip(children[0]);
    return inner.kind == CXCursor_CallExpr &&
           clang_equalCursors(clang_getCursorReferenced(inner), callee);
  }

  void OnPointerCall(CXCursor call, CXCursor pointer) {
    const CXType type = FunctionTypeOf(clang_getCursorType(pointer));
    if (type.kind == CXType_FunctionProto) {
      body_.pointer_calls.push_back(TypeKey(type));
    } else if (type.kind == CXType_FunctionNoProto) {
      body_.pointer_calls.push_back(
          LooseTypeKey(type, clang_Cursor_getNumArguments(call)));
    } else if (Strip(pointer).kind == CXCursor_BinaryOperator) {
      // `(object.*pointer)()`
      const std::string key =
          TypeKey(clang_getCursorType(Children(Strip(pointer)).back()));
      if (!key.empty()) body_.pointer_calls.push_back(kMemberKey + key);
    }
  }

  void OnConstruction(CXCursor call, CXCursor parent) {
    const CXType type = clang_getCursorType(call);
    if (parent.kind != CXCursor_CXXNewExpr &&
        parent.kind != CXCursor_ReturnStmt && !IsFunction(parent)) {
      Destroy(ClassOf(type));
    }
    if (const std::string key = WrapperKey(type); !key.empty()) {
      for (const CXCursor argument : Children(call)) Wrap(argument, key);
    }
  }

  void OnOperator(CXCursor call, CXCursor callee) {
    if (callee.kind == CXCursor_ConversionFunction) {
      // A lambda becomes a function pointer.
      const std::string key = TypeKey(clang_getCursorType(call));
      if (key.empty()) return;
      return TakeAddress(CallOperatorOf(clang_getCursorSemanticParent(callee)),
                         key);
    }
    if (clang_Cursor_getNumArguments(call) < 1) return;
    const std::string key = WrapperKey(
        clang_getCursorType(Strip(clang_Cursor_getArgument(call, 0))));
    if (key.empty()) return;
    const std::string name = Spelling(callee);
    if (name == "operator()") body_.pointer_calls.push_back(key);
    if (name == "operator=") Wrap(clang_Cursor_getArgument(call, 1), key);
  }

  // `callable` is stored in a std::function or the like.
  void Wrap(CXCursor callable, const std::string& key) {
    if (!clang_isExpression(callable.kind)) return;
    TakeAddress(NamedFunction(callable), key);
    TakeAddress(CallOperatorOf(ClassOf(clang_getCursorType(callable))), key);
  }

  // A call is visited before the name of its callee, so any other mention of a
  // function takes its address.
  void OnReference(CXCursor reference) {
    const CXCursor function = clang_getCursorReferenced(reference);
    if (!IsFunction(function)) return;
    if (int& pending = pending_callees_[function]; pending > 0) {
      --pending;
      return;
    }
    const CXType type = clang_getCursorType(function);
    if (function.kind != CXCursor_FunctionDecl &&
        !clang_CXXMethod_isStatic(function)) {
      if (reference.kind == CXCursor_DeclRefExpr) {
        TakeAddress(function, kMemberKey + TypeKey(type));
      }
      return;
    }
    TakeAddress(function, TypeKey(type));
    TakeAddress(function, LooseTypeKey(type, clang_getNumArgTypes(type)));
  }

  void OnCast(CXCursor cast) {
    const std::string key = TypeKey(clang_getCursorType(cast));
    if (!key.empty()) TakeAddress(NamedFunction(cast), key);
  }

  void TakeAddress(CXCursor function, const std::string& key) {
    if (!IsNull(function)) body_.addresses.emplace_back(function, key);
  }

  void OnDelete(CXCursor expression) {
    for (const CXCursor operand : Children(expression)) {
      const CXType type = clang_getCanonicalType(clang_getCursorType(operand));
      Destroy(ClassOf(clang_getPointeeType(type)), /*through_pointer=*/true);
    }
  }

  void Destroy(CXCursor record, bool through_pointer = false) {
    if (IsNull(record)) return;
    if (!through_pointer && !destroyed_.insert(record).second) return;
    through_pointer |= IsInSystemHeader(record);  // Such as unique_ptr.
    for (const CXCursor destructor :
         FindSpecialMembers(record, SpecialMember::kDestructor)) {
      const bool is_virtual =
          through_pointer && clang_CXXMethod_isVirtual(destructor);
      (is_virtual ? body_.virtual_calls : body_.calls).push_back(destructor);
    }
  }

  void NoteInitializer(CXCursor expression) {
    const CXCursor record = ClassOf(clang_getCursorType(expression));
    if (!IsNull(record)) initialized_.push_back(record);
  }

  // Adds the bases and members that a constructor does not mention.
  void AddImplicitConstruction() {
    const auto take_initialized = [&](CXCursor record) {
      const auto it = std::find_if(
          initialized_.begin(), initialized_.end(),
          [&](CXCursor other) { return clang_equalCursors(record, other); });
      if (it == initialized_.end()) return false;
      initialized_.erase(it);
      return true;
    };
    if (IsInSystemHeader(root_) || take_initialized(Owner())) return;
    SpecialMember kind = SpecialMember::kDefaultConstructor;
    if (clang_CXXMethod_isDefaulted(root_)) {
      if (clang_CXXConstructor_isCopyConstructor(root_)) {
        kind = SpecialMember::kCopy;
      } else if (clang_CXXConstructor_isMoveConstructor(root_)) {
        kind = SpecialMember::kMove;
      }
    }
    if (kind == SpecialMember::kDefaultConstructor) AddMemberInitializers();
    for (const CXCursor part : SubobjectsOf(Owner())) {
      if (take_initialized(part)) continue;
      for (const CXCursor constructor : FindSpecialMembers(part, kind)) {
        body_.calls.push_back(constructor);
      }
    }
  }

  void AddMemberInitializers() {
    const TokenHints hints = body_.hints;  // Their tokens lie elsewhere.
    for (const CXCursor member : Children(Owner())) {
      if (member.kind != CXCursor_FieldDecl) continue;
      for (const CXCursor child : Children(member)) {
        if (clang_isExpression(child.kind)) NoteInitializer(child);
      }
      Walk(member);
    }
    body_.hints = hints;
  }

  const CXCursor root_;
  const bool is_cxx_;
  Body body_;
  CursorMap<int> pending_callees_;
  CursorSet destroyed_;
  std::vector<CXCursor> initialized_;  // Classes, once for each initializer.
};

}  // namespace

Body ReadBody(CXCursor root, bool is_cxx) {
  return BodyReader(root, is_cxx).Read();
}

}  // namespace cerebro::source
