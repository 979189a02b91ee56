#include "analyzer/source/unit_analyzer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/source/body.h"
#include "analyzer/source/cursor.h"
#include "analyzer/source/files.h"
#include "analyzer/source/names.h"
#include "analyzer/source/token_metrics.h"
#include "analyzer/source/translation_unit.h"

namespace cerebro::source {
namespace {

std::string Usr(CXCursor cursor) { return Take(clang_getCursorUSR(cursor)); }

// Instances of a template have the location of its definition, and no two
// definitions share one, even within a macro.
unsigned LocationId(CXCursor cursor) {
  return clang_getCursorLocation(cursor).int_data;
}

CXCursor ClosureOf(CXCursor lambda) {
  return clang_getTypeDeclaration(clang_getCursorType(lambda));
}

bool IsTemplate(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionTemplate ||
         cursor.kind == CXCursor_ClassTemplate ||
         cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

// Mangling such a function is an error in Clang.
bool IsDependent(CXCursor cursor) {
  for (; clang_isDeclaration(cursor.kind);
       cursor = clang_getCursorSemanticParent(cursor)) {
    if (IsTemplate(cursor)) return true;
  }
  return false;
}

bool HasCode(CXCursor function) {
  if (clang_CXXMethod_isDefaulted(function)) {
    // The compiler treats one that is defaulted in its class as its own.
    return !IsClass(clang_getCursorLexicalParent(function));
  }
  const std::vector<CXCursor> children = Children(function);
  return std::any_of(children.begin(), children.end(), [](CXCursor child) {
    return clang_isStatement(child.kind) != 0;
  });
}

// In a template whose base is a parameter, only the name says what a method
// overrides.
std::string OverrideKey(CXCursor method) {
  return absl::StrCat("override ", Spelling(method), "/",
                      clang_Cursor_getNumArguments(method));
}

// What encloses a declaration.
struct Scope {
  std::string function;  // Its name; empty outside functions.
  bool is_local = false;
  bool is_template = false;
};

class UnitAnalyzer {
 public:
  UnitAnalyzer(CXTranslationUnit unit, bool is_cxx, UnitSummary& summary)
      : unit_(unit), is_cxx_(is_cxx), meter_(unit), summary_(summary) {}

  void Run() {
    Discover(clang_getTranslationUnitCursor(unit_), {});
    // Callees are looked up once all definitions are known.
    for (const auto& [key, method] : overriders_) {
      summary_.targets.emplace(key, Refer(method));
    }
    for (const CXCursor initializer : initializers_) {
      Calls unused;
      AddCalls(BodyOf(initializer), unused);
    }
    while (!pending_.empty()) {
      const auto [code, index] = pending_.back();
      pending_.pop_back();
      Link(code, index);
    }
  }

 private:
  const Body& BodyOf(CXCursor code) {
    auto [it, added] = bodies_.try_emplace(code);
    if (added) it->second = ReadBody(code, is_cxx_);
    return it->second;
  }

  void Discover(CXCursor parent, Scope scope) {
    scope.is_template |= IsTemplate(parent);
    for (const CXCursor cursor : Children(parent)) {
      if (!clang_isDeclaration(cursor.kind) || IsInSystemHeader(cursor)) {
        continue;
      }
      if (IsFunction(cursor)) {
        NoteOverrides(cursor);
        if (HasCode(cursor)) {
          Define(cursor, cursor, Join(scope, QualifiedName(cursor)), scope);
        }
      } else if (cursor.kind == CXCursor_VarDecl ||
                 cursor.kind == CXCursor_FieldDecl) {
        initializers_.push_back(cursor);
        if (BodyOf(cursor).hints.nested.empty()) continue;
        Scope inner = scope;
        inner.function = Join(scope, QualifiedName(cursor));
        inner.is_template |= IsDependent(cursor);
        DiscoverNested(BodyOf(cursor), inner, scope);
      } else {
        Discover(cursor, scope);
      }
    }
  }

  static std::string Join(const Scope& scope, const std::string& name) {
    return scope.function.empty() ? name : scope.function + "::" + name;
  }

  void DiscoverNested(const Body& body, const Scope& lambda_scope,
                      const Scope& class_scope) {
    int lambdas = 0;
    for (const CXCursor nested : body.hints.nested) {
      if (nested.kind != CXCursor_LambdaExpr) {
        Discover(nested, class_scope);
      } else if (!by_location_.contains(LocationId(ClosureOf(nested)))) {
        Define(nested, CallOperatorOf(ClosureOf(nested)),
               Join(lambda_scope, absl::StrCat("lambda#", ++lambdas)),
               lambda_scope);
      }
    }
  }

  // `code` is the function, or the lambda whose operator() is `declaration`.
  void Define(CXCursor code, CXCursor declaration, std::string name,
              const Scope& scope) {
    const bool is_lambda = code.kind == CXCursor_LambdaExpr;
    const Position position = PositionOf(clang_getCursorLocation(code));
    const size_t index = summary_.functions.size();
    if (position.file == nullptr ||
        !by_location_
             .try_emplace(LocationId(is_lambda ? ClosureOf(code) : code), index)
             .second) {
      return;
    }
    UnitFunction function;
    function.name = std::move(name);
    function.file = PathOf(position.file);
    function.line = position.line;
    function.offset = position.offset;
    function.key =
        absl::StrCat(function.file, ":", position.offset, ":", function.name);
    // A macro can define several overloads in one place.
    absl::StrAppend(&function.key, ":", key_counts_[function.key]++);
    const CXLinkageKind linkage = clang_getCursorLinkage(code);
    const bool is_nested = is_lambda || !scope.function.empty();
    function.is_local = is_nested ? scope.is_local
                                  : linkage == CXLinkage_Internal ||
                                        linkage == CXLinkage_UniqueExternal;
    function.is_template = scope.is_template || IsDependent(declaration);
    function.is_inline = is_nested || function.is_template ||
                         clang_Cursor_isFunctionInlined(code);
    if (!is_nested && !function.is_local) function.usr = Usr(code);
    if (is_cxx_ && !is_lambda) function.parameters = ParameterList(code);
    if (!function.is_template) AddLinkageName(declaration, function);

    const Body& body = BodyOf(code);
    const Metrics metrics = meter_.Measure(code, body.hints);
    function.cyclomatic = metrics.cyclomatic;
    function.halstead_bugs = metrics.halstead_bugs;
    const Scope inner = {function.name, function.is_local,
                         function.is_template};
    summary_.functions.push_back(std::move(function));
    queued_.insert({code, declaration});
    pending_.emplace_back(code, index);
    DiscoverNested(body, inner, inner);
  }

  static void AddLinkageName(CXCursor declaration, UnitFunction& function) {
    if (!IsFunction(declaration) || clang_isInvalidDeclaration(declaration)) {
      return;
    }
    std::string name = Take(clang_Cursor_getMangling(declaration));
    std::erase(name, '\1');  // Marks a name given with asm("...").
    if (!name.empty()) function.linkage_names.insert(std::move(name));
  }

  const std::string& PathOf(CXFile file) {
    auto [it, added] = paths_.try_emplace(file);
    if (added) it->second = RealPath(".", Take(clang_getFileName(file)));
    return it->second;
  }

  void NoteOverrides(CXCursor method) {
    if (method.kind == CXCursor_FunctionDecl) return;
    std::vector<CXCursor> pending = {method};
    CursorSet seen;
    while (!pending.empty()) {
      CXCursor* bases = nullptr;
      unsigned count = 0;
      clang_getOverriddenCursors(pending.back(), &bases, &count);
      pending.pop_back();
      for (unsigned i = 0; i < count; ++i) {
        if (!seen.insert(bases[i]).second) continue;
        overriders_.emplace_back(Usr(PatternOf(bases[i])), method);
        pending.push_back(bases[i]);
      }
      clang_disposeOverriddenCursors(bases);
    }
    if (!seen.empty() || !IsDependent(method)) return;
    for (const CXCursor child : Children(method)) {
      if (child.kind == CXCursor_CXXOverrideAttr ||
          child.kind == CXCursor_CXXFinalAttr) {
        overriders_.emplace_back(OverrideKey(method), method);
      }
    }
  }

  // Returns the function that `definition` is, or is an instance of. A new
  // instance is queued, since its calls may differ from the template's.
  std::optional<size_t> Find(CXCursor definition) {
    if (IsNull(definition)) return std::nullopt;
    auto it = by_location_.find(LocationId(definition));
    if (is_cxx_ && Spelling(definition) == "operator()") {
      const auto lambda = by_location_.find(
          LocationId(clang_getCursorSemanticParent(definition)));
      if (lambda != by_location_.end()) it = lambda;
    }
    if (it == by_location_.end()) return std::nullopt;
    UnitFunction& function = summary_.functions[it->second];
    if (function.is_template && queued_.insert(definition).second) {
      if (!IsDependent(definition) &&
          !IsDependent(clang_getCursorLexicalParent(definition))) {
        function.has_instance = true;
        AddLinkageName(definition, function);
      }
      pending_.emplace_back(definition, it->second);
    }
    return it->second;
  }

  Reference Refer(CXCursor function) {
    if (const auto index = Find(clang_getCursorDefinition(function))) {
      return {summary_.functions[*index].key, "", ""};
    }
    const CXCursor pattern = PatternOf(function);
    if (const auto index = Find(clang_getCursorDefinition(pattern));
        index && summary_.functions[*index].usr.empty()) {
      return {summary_.functions[*index].key, "", ""};
    }
    Reference reference = {Usr(function), "", ""};
    if (!clang_equalCursors(pattern, function)) {
      reference.fallback = Usr(pattern);
    }
    if (!IsInSystemHeader(function) && !clang_CXXMethod_isDefaulted(function) &&
        !clang_CXXMethod_isPureVirtual(function) &&
        IsNull(clang_getCursorDefinition(function)) &&
        !absl::StartsWith(Spelling(function), "__")) {
      reference.name = QualifiedName(pattern);
    }
    return reference;
  }

  // Whether to look through a function with no entry for the ones it calls:
  // std::sort calls a comparison, and an implicit constructor its members'.
  bool IsTransparent(CXCursor definition) {
    if (!is_cxx_ || IsNull(definition) || Find(definition)) return false;
    return !IsInSystemHeader(definition) ||
           (!IsNull(clang_getSpecializedCursorTemplate(definition)) &&
            !IsTemplate(definition));
  }

  const Calls& CallsThrough(CXCursor definition) {
    auto [it, added] = calls_through_.try_emplace(definition);
    Calls& calls = it->second;
    if (!added) return calls;
    std::vector<CXCursor> pending = {definition};
    CursorSet seen = {definition};
    while (!pending.empty()) {
      const Body& body = BodyOf(pending.back());
      pending.pop_back();
      for (const CXCursor callee : body.calls) {
        const CXCursor inner = clang_getCursorDefinition(callee);
        if (IsTransparent(inner)) {
          if (seen.insert(inner).second) pending.push_back(inner);
        } else if (!IsInSystemHeader(callee)) {
          calls.direct.insert(Refer(callee));
        }
      }
      for (const CXCursor method : body.virtual_calls) {
        if (!IsInSystemHeader(method)) AddVirtualCall(method, calls);
      }
    }
    return calls;
  }

  void AddVirtualCall(CXCursor method, Calls& calls) {
    calls.indirect.insert(Refer(method));
    calls.dispatched.insert({Usr(PatternOf(method)), OverrideKey(method)});
  }

  void AddCalls(const Body& body, Calls& calls) {
    for (const CXCursor callee :
         CursorSet(body.calls.begin(), body.calls.end())) {
      const CXCursor definition = clang_getCursorDefinition(callee);
      if (IsTransparent(definition)) {
        Merge(CallsThrough(definition), calls);
      } else {
        calls.direct.insert(Refer(callee));
      }
    }
    for (const CXCursor method : body.virtual_calls) {
      AddVirtualCall(method, calls);
    }
    for (const CXCursor callback : body.callbacks) {
      calls.indirect.insert(Refer(callback));
    }
    calls.dispatched.insert(body.pointer_calls.begin(),
                            body.pointer_calls.end());
    for (const auto& [function, type] : body.addresses) {
      summary_.targets.emplace(type, Refer(function));
      if (absl::StartsWith(type, kMemberKey) &&
          clang_CXXMethod_isVirtual(function)) {
        summary_.aliases.insert(
            {{type, Usr(PatternOf(function))}, {type, OverrideKey(function)}});
      }
    }
    // Whoever makes a lambda counts as its caller, wherever it ends up running.
    for (const CXCursor nested : body.hints.nested) {
      if (nested.kind != CXCursor_LambdaExpr) continue;
      if (const auto index = Find(CallOperatorOf(ClosureOf(nested)))) {
        calls.direct.insert({summary_.functions[*index].key, "", ""});
      }
    }
  }

  void Link(CXCursor code, size_t index) {
    const Body& body = BodyOf(code);
    UnitFunction& function = summary_.functions[index];
    AddCalls(body, function.calls);
    for (const CXCursor candidate : body.candidates) {
      if (!IsInSystemHeader(candidate)) {
        function.candidates.insert(Refer(candidate));
      }
    }
  }

  CXTranslationUnit unit_;
  const bool is_cxx_;
  const TokenMeter meter_;
  UnitSummary& summary_;

  absl::flat_hash_map<unsigned, size_t> by_location_;
  absl::flat_hash_map<std::string, int> key_counts_;
  absl::flat_hash_map<CXFile, std::string> paths_;
  CursorMap<Body> bodies_;
  CursorMap<Calls> calls_through_;
  std::vector<std::pair<std::string, CXCursor>> overriders_;
  std::vector<CXCursor> initializers_;
  // Code whose calls are still to be added, with the function it belongs to.
  std::vector<std::pair<CXCursor, size_t>> pending_;
  CursorSet queued_;
};

std::string CheckReadable(const ParseJob& job) {
  struct stat status = {};
  if (stat(job.file.c_str(), &status) != 0 ||
      access(job.file.c_str(), R_OK) != 0) {
    return absl::StrCat("cannot read it: ", std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  if (chdir(job.directory.c_str()) != 0) {
    return absl::StrCat("cannot enter its build directory ", job.directory,
                        ": ", std::strerror(errno));
  }
  return job.error;
}

}  // namespace

UnitSummary AnalyzeUnit(const ParseJob& job) {
  UnitSummary summary;
  summary.error = CheckReadable(job);
  if (!summary.error.empty()) return summary;
  const TranslationUnit unit(job);
  summary.error = unit.FirstError();
  if (unit.get() != nullptr) {
    UnitAnalyzer(unit.get(), job.flags[1] == "c++", summary).Run();
  }
  return summary;
}

}  // namespace cerebro::source
