#include "analyzer/lines/names.h"

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/model/profile_symbol.h"

// libiberty's. Its header declares basename() at odds with libc's.
extern "C" int rust_demangle_callback(const char* symbol, int options,
                                      void (*take)(const char*, size_t, void*),
                                      void* context);

namespace cerebro {
namespace {

// A longer name keeps only its last scope, and then only its end.
constexpr size_t kMaxScopedName = 32;
constexpr size_t kMaxShortName = 80;

std::optional<std::string> RustName(const std::string& symbol) {
  std::string name;
  const auto take = [](const char* text, size_t size, void* out) {
    static_cast<std::string*>(out)->append(text, size);
  };
  if (rust_demangle_callback(symbol.c_str(), 0, take, &name) == 0)
    return std::nullopt;
  return name;
}

// "a::f::<T>" gives "a::f", and "<a::B<T> as C>::f" gives "<a::B as C>::f".
std::string WithoutRustArguments(absl::string_view name) {
  std::string text;
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '<' && i > 0) ++depth;
    if (depth == 0) text += name[i];
    if (name[i] != '>' || depth == 0 || name[i - 1] == '-') continue;
    if (--depth == 0 && absl::EndsWith(text, "::"))
      text.resize(text.size() - 2);
  }
  return text;
}

std::string PathOf(const std::string& symbol) {
  if (const auto rust = RustName(symbol)) return WithoutRustArguments(*rust);
  std::string path = OutlineName(DemangleSymbol(symbol)).path;
  return path.empty() ? symbol : path;
}

}  // namespace

std::string FullName(const std::string& symbol) {
  if (auto rust = RustName(symbol)) return *rust;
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
