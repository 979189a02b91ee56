#include "analyzer/lines/names.h"

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/lines/rust_names.h"
#include "analyzer/model/profile_symbol.h"

namespace cerebro {
namespace {

// A longer name keeps only its last scope, and then only its end.
constexpr size_t kMaxScopedName = 32;
constexpr size_t kMaxShortName = 80;

std::string PathOf(const std::string& symbol) {
  if (auto rust = RustPath(symbol)) return *rust;
  std::string path = OutlineName(DemangleSymbol(symbol)).path;
  return path.empty() ? symbol : path;
}

}  // namespace

std::string FullName(const std::string& symbol) {
  if (auto rust = RustPath(symbol)) return *rust;
  if (auto name = Demangle(symbol)) return *name;
  return absl::StartsWith(symbol, "_Z") ? DemangleSymbol(symbol) : symbol;
}

std::string ShortName(const std::string& symbol) {
  std::string path = absl::StartsWith(symbol, "_") ? PathOf(symbol) : symbol;
  while (path.size() > kMaxScopedName && path.find("::") != path.rfind("::"))
    path.erase(0, path.find("::") + 2);
  if (path.size() <= kMaxShortName) return path;
  return "..." + path.substr(path.size() - kMaxShortName);
}

bool IsCalled(const std::string& symbol, absl::string_view name) {
  if (symbol == name) return true;
  const std::string wanted = OutlineName(name).path;
  const std::string last = wanted.substr(wanted.rfind(':') + 1);
  if (last.empty() ||
      (!absl::StrContains(symbol, last) && !absl::StartsWith(last, "~") &&
       !absl::StartsWith(last, "operator")))
    return false;
  return absl::EndsWith("::" + PathOf(symbol), "::" + wanted);
}

}  // namespace cerebro
