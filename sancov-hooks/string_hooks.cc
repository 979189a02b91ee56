#include "sancov-hooks/string_hooks.h"

#include "sancov-hooks/compare_log.h"
#include "sancov-hooks/observations.h"
#include "sancov-hooks/sites.h"
#include "sancov-hooks/watches.h"

namespace cerebro::hooks {
namespace {

constexpr size_t kMaxLength = StringCompare::kMaxLength;
constexpr uintptr_t kPageSize = 4096;

// Volatile reads keep the compiler from turning loops into libc calls.
using Bytes = const volatile uint8_t*;

struct Operand {
  Bytes bytes;
  size_t size;
};

Operand Block(const void* bytes, size_t size) {
  return {static_cast<Bytes>(bytes), size < kMaxLength ? size : kMaxLength};
}

// A compare stops at the first difference, so the text behind it need not be
// terminated or even mapped. Past `proven` bytes, reading stays in the page.
Operand Text(const char* text, size_t limit, size_t proven) {
  Operand operand = Block(text, limit);
  const auto address = reinterpret_cast<uintptr_t>(text);
  size_t size = 0;
  while (size < operand.size &&
         (size < proven || (address + size) % kPageSize != 0) &&
         operand.bytes[size] != 0) {
    ++size;
  }
  operand.size = size;
  return operand;
}

// With its terminator, if that is within reach.
Operand WideText(const wchar_t* text, size_t limit) {
  constexpr size_t kWidth = sizeof(wchar_t);
  const volatile wchar_t* const characters = text;
  size_t count = 1;
  while (count < limit && count < kMaxLength / kWidth &&
         characters[count - 1] != 0 &&
         reinterpret_cast<uintptr_t>(text + count) % kPageSize >= kWidth) {
    ++count;
  }
  return Block(text, count * kWidth);
}

size_t CommonPrefix(Operand a, Operand b) {
  size_t size = 0;
  while (size < a.size && size < b.size && a.bytes[size] == b.bytes[size]) {
    ++size;
  }
  return size;
}

uint64_t Digest(Operand operand) {
  uint64_t digest = operand.size;
  for (size_t i = 0; i < operand.size; ++i) {
    digest = digest * 131 + operand.bytes[i];
  }
  return digest;
}

void Copy(Operand from, StringCompare::Operand& to) {
  to.address = reinterpret_cast<uintptr_t>(from.bytes);
  to.size = from.size;
  for (size_t i = 0; i < from.size; ++i) to.bytes[i] = from.bytes[i];
}

void OnWatched(uintptr_t pc, Operand a, Operand b) {
  if (a.size != b.size || a.size == 0 || a.size > Mismatch::kMaxSize) return;
  Mismatch* mismatch = watches.OnCheck(pc, CommonPrefix(a, b) < a.size);
  if (mismatch == nullptr) return;
  mismatch->size = a.size;
  for (size_t i = 0; i < a.size; ++i) {
    mismatch->operands[0][i] = a.bytes[i];
    mismatch->operands[1][i] = b.bytes[i];
  }
}

void ObserveTexts(uintptr_t pc, Operand a, Operand b) {
  Observation* first = Observe(pc, Observation::kTexts, Digest(a), Digest(b));
  for (size_t side = 0; first != nullptr && side < 2; ++side) {
    const Operand from = side == 0 ? a : b;
    first->operands[side].size = from.size;
    for (size_t i = 0; i < from.size && i < Observation::kMaxText; ++i)
      first->operands[side].text[i] = from.bytes[i];
  }
}

// Whether the mode has any use for a call from `pc`.
bool IsWanted(void* pc) {
  return StringHooksActive() &&
         ((Mode() & (kRecord | kValueProfile | kObserve)) != 0 ||
          watches.MayHold(reinterpret_cast<uintptr_t>(pc)));
}

void OnStrings(void* caller, Operand a, Operand b, bool terminated) {
  const auto pc = reinterpret_cast<uintptr_t>(caller);
  if ((Mode() & kWatch) != 0 && watches.MayHold(pc)) OnWatched(pc, a, b);
  if ((Mode() & kObserve) != 0 && a.bytes != nullptr) ObserveTexts(pc, a, b);
  if ((Mode() & kValueProfile) != 0) {
    const size_t prefix = CommonPrefix(a, b);
    const bool differ = prefix < a.size && prefix < b.size;
    const int wrong_bits =
        differ ? __builtin_popcount(a.bytes[prefix] ^ b.bytes[prefix]) : 0;
    MarkValueProfile(pc + prefix / 14, prefix % 14 * 9 + wrong_bits);
  }
  if ((Mode() & kRecord) == 0) return;
  const uint32_t site = sites.Number(pc);
  if (!AdmitToLog(site, Digest(a) * 0x10001 + Digest(b))) return;
  StringCompare* entry = compare_log.strings.Append();
  if (entry == nullptr) return;
  Copy(a, entry->operands[0]);
  Copy(b, entry->operands[1]);
  entry->site = site;
  entry->ordinal = OrdinalAt(site);
  entry->terminated = terminated;
}

void OnTexts(void* pc, const char* a, const char* b, size_t limit) {
  if (!IsWanted(pc) || limit == 0) return;
  size_t proven = 1;
  while (proven < limit && proven < kMaxLength && a[proven - 1] != '\0' &&
         a[proven - 1] == b[proven - 1]) {
    ++proven;
  }
  const Operand first = Text(a, limit, proven);
  const Operand second = Text(b, limit, proven);
  OnStrings(pc, first, second, first.size < limit && second.size < limit);
}

void OnTextSearch(void* pc, const char* needle) {
  if (!IsWanted(pc)) return;
  OnStrings(pc, {}, Text(needle, kMaxLength, kMaxLength), false);
}

}  // namespace
}  // namespace cerebro::hooks

namespace hooks = cerebro::hooks;

void __sanitizer_weak_hook_memcmp(void* pc, const void* a, const void* b,
                                  size_t size, int) {
  if (!hooks::IsWanted(pc) || size == 0) return;
  hooks::OnStrings(pc, hooks::Block(a, size), hooks::Block(b, size), false);
}

void __sanitizer_weak_hook_strncmp(void* pc, const char* a, const char* b,
                                   size_t limit, int) {
  hooks::OnTexts(pc, a, b, limit);
}

void __sanitizer_weak_hook_strncasecmp(void* pc, const char* a, const char* b,
                                       size_t limit, int) {
  hooks::OnTexts(pc, a, b, limit);
}

void __sanitizer_weak_hook_strcmp(void* pc, const char* a, const char* b, int) {
  hooks::OnTexts(pc, a, b, SIZE_MAX);
}

void __sanitizer_weak_hook_strcasecmp(void* pc, const char* a, const char* b,
                                      int) {
  hooks::OnTexts(pc, a, b, SIZE_MAX);
}

void __sanitizer_weak_hook_wcsncmp(void* pc, const wchar_t* a, const wchar_t* b,
                                   size_t limit) {
  if (!hooks::IsWanted(pc) || limit == 0) return;
  hooks::OnStrings(pc, hooks::WideText(a, limit), hooks::WideText(b, limit),
                   false);
}

void __sanitizer_weak_hook_strstr(void* pc, const char*, const char* needle,
                                  char*) {
  hooks::OnTextSearch(pc, needle);
}

void __sanitizer_weak_hook_strcasestr(void* pc, const char*, const char* needle,
                                      char*) {
  hooks::OnTextSearch(pc, needle);
}

void __sanitizer_weak_hook_memmem(void* pc, const void*, size_t,
                                  const void* needle, size_t needle_size,
                                  void*) {
  if (!hooks::IsWanted(pc)) return;
  hooks::OnStrings(pc, {}, hooks::Block(needle, needle_size), false);
}
