#include "engine/detect/symbols.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/binary/symbol_table.h"
#include "engine/base/files.h"
#include "engine/base/random.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/stack_trace.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

bool StartsWithAny(absl::string_view text,
                   std::initializer_list<absl::string_view> starts) {
  return std::ranges::any_of(
      starts, [text](auto start) { return absl::StartsWith(text, start); });
}

}  // namespace

CodePlace CodePlace::Of(uintptr_t pc) {
  using Key = std::pair<uintptr_t, std::string>;
  static auto& tables = *new std::map<Key, SymbolTable>;
  const hooks::LoadedObject object = hooks::ObjectAt(pc);
  if (!object.found()) return {};
  const auto& [key, table] =
      *tables.try_emplace({object.base, NameOf(object.path)}, object).first;
  const SymbolTable::Symbol* const symbol = table.Find(pc);
  if (symbol == nullptr) return {0, pc - object.base, "", "", key.second};
  return {symbol->address, pc - object.base, symbol->name, symbol->file,
          key.second};
}

bool CodePlace::IsInLibc() const {
  return StartsWithAny(object, {"libc.so", "libc-2", "libpthread", "libdl.so",
                                "libm.so", "ld-", "linux-vdso"});
}

// An interceptor may go by the name of the function that it stands in for.
bool CodePlace::IsSanitizers() const {
  if (StartsWithAny(object, {"libasan", "libclang_rt", "libtsan", "liblsan"}) ||
      StartsWithAny(name, {"__interceptor_", "___interceptor_", "__asan_",
                           "__sanitizer_internal_", "_ZN11__sanitizer",
                           "_ZN6__asan", "_ZN6__lsan", "_ZN6__msan",
                           "_ZN6__tsan", "__msan_", "__tsan_"}))
    return true;
  if (!SanitizerOwnsHeap() || !object.empty() || function == 0) return false;
  void* const interceptor =
      dlsym(RTLD_DEFAULT, absl::StrCat("__interceptor_", name).c_str());
  dlerror();  // Or the target would see it.
  return interceptor != nullptr;
}

bool CodePlace::IsEngines() const {
  return StartsWithAny(name, {"_ZN7cerebro", "_ZN6fuzzer", "__sanitizer_cov_",
                              "__sanitizer_weak_hook_", "CerebroObserve"});
}

bool CodePlace::IsSystems() const {
  return IsEngines() ||
         StartsWithAny(
             name, {"_Zn", "_ZSt", "_ZNSt", "_ZNKSt", "_ZNSa", "_ZNSs",
                    "_ZN9__gnu_cxx", "_ZN7testing", "_ZN18FuzzedDataProvider"});
}

// A compiler's copy of a function has a suffix behind a dot.
uint64_t CodePlace::NameHash() const {
  uint64_t hash = name.empty() ? offset : 0;
  for (const char c : name.substr(0, name.find('.'))) hash = HashOf(hash, c);
  return HashOf(hash);
}

std::vector<uintptr_t> TargetsStack(std::vector<uintptr_t>* stack_pointers) {
  constexpr size_t kMaxDepth = 64;
  uintptr_t pcs[kMaxDepth];
  uintptr_t pointers[kMaxDepth];
  size_t size = fuzzer::Unwind(absl::MakeSpan(pcs), pointers);
  const auto is_engines = [](uintptr_t pc) {
    return CodePlace::Of(pc).IsEngines();
  };
  while (size > 0 && is_engines(pcs[size - 1])) --size;
  const size_t first = std::find_if_not(pcs, pcs + size, is_engines) - pcs;
  if (stack_pointers != nullptr)
    stack_pointers->assign(pointers + first, pointers + size);
  return {pcs + first, pcs + size};
}

uint64_t BuildStamp() {
  uint64_t stamp = 0;
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (!module.loaded) continue;
    const hooks::LoadedObject object =
        hooks::ObjectAt(module.address_in_object);
    stamp = HashOf(stamp, module.size);
    for (size_t at = 0; at < object.header_count; ++at)
      stamp = HashOf(stamp, object.headers[at].p_memsz);
  }
  return static_cast<uint32_t>(stamp) | 1;
}

}  // namespace cerebro
