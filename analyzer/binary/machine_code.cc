#include "analyzer/binary/machine_code.h"

#include <elf.h>

#include <string_view>

namespace cerebro {
namespace {

constexpr uint8_t kLeaOpcode = 0x8D;
constexpr uint8_t kLoadOpcode = 0x8B;
constexpr uint16_t kIndirectJump = 0x25FF;  // jmp *rel32(%rip)
constexpr uint16_t kIndirectCall = 0x15FF;  // call *rel32(%rip)
constexpr uint8_t kBoundPrefix = 0xF2;
constexpr uint8_t kPushOpcode = 0x68;
constexpr size_t kPltStubSize = 16;

// Returns the GOT slot that the stub at `target` jumps through, or 0.
uintptr_t GotSlot(const hooks::LoadedObject& object, uintptr_t target) {
  if (!kCanReadMachineCode || !IsReadable(object, target, kPltStubSize))
    return 0;
  if (ReadAt<uint32_t>(target) == kEndBranch) target += 4;
  if (ReadAt<uint8_t>(target) == kBoundPrefix) ++target;
  if (ReadAt<uint16_t>(target) != kIndirectJump) return 0;
  const uintptr_t slot = RelativeTarget(target + 2);
  return IsReadable(object, slot, sizeof(uintptr_t)) ? slot : 0;
}

// Returns the address that the dynamic section gives under `tag`, or 0.
uintptr_t DynamicAddress(const hooks::LoadedObject& object, int64_t tag) {
  for (size_t i = 0; i < object.header_count; ++i) {
    if (object.headers[i].p_type != PT_DYNAMIC) continue;
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(
             object.Begin(object.headers[i]));
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != tag) continue;
      // glibc relocates these in place; other loaders do not.
      const uintptr_t value = entry->d_un.d_ptr;
      return value < object.base ? object.base + value : value;
    }
  }
  return 0;
}

}  // namespace

bool IsReadable(const hooks::LoadedObject& object, uintptr_t address,
                size_t size) {
  const ElfW(Phdr)* segment = object.SegmentOf(address);
  return segment != nullptr && (segment->p_flags & PF_R) != 0 &&
         size <= object.End(*segment) - address;
}

bool IsReadOnly(const hooks::LoadedObject& object, uintptr_t address,
                size_t size) {
  return IsReadable(object, address, size) &&
         (object.SegmentOf(address)->p_flags & PF_W) == 0;
}

uintptr_t FollowPlt(const hooks::LoadedObject& object, uintptr_t target) {
  const uintptr_t slot = GotSlot(object, target);
  return slot != 0 ? ReadAt<uintptr_t>(slot) : target;
}

// An unbound slot points to code that pushes the number of its relocation.
const char* LazyPltName(const hooks::LoadedObject& object, uintptr_t target) {
  const uintptr_t slot = GotSlot(object, target);
  if (slot == 0) return nullptr;
  uintptr_t push = ReadAt<uintptr_t>(slot);
  if (!IsReadable(object, push, 9)) return nullptr;
  if (ReadAt<uint32_t>(push) == kEndBranch) push += 4;
  if (ReadAt<uint8_t>(push) != kPushOpcode) return nullptr;
  const uintptr_t row = DynamicAddress(object, DT_JMPREL) +
                        ReadAt<uint32_t>(push + 1) * sizeof(Elf64_Rela);
  if (!IsReadable(object, row, sizeof(Elf64_Rela))) return nullptr;
  const auto relocation = ReadAt<Elf64_Rela>(row);
  if (object.base + relocation.r_offset != slot) return nullptr;
  const auto symbol =
      ReadAt<Elf64_Sym>(DynamicAddress(object, DT_SYMTAB) +
                        ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym));
  return reinterpret_cast<const char*>(DynamicAddress(object, DT_STRTAB) +
                                       symbol.st_name);
}

bool Imports(const hooks::LoadedObject& object, const char* name) {
  const uintptr_t names = DynamicAddress(object, DT_STRTAB);
  const size_t size = DynamicAddress(object, DT_STRSZ) - object.base;
  return IsReadable(object, names, size) &&
         std::string_view(reinterpret_cast<const char*>(names), size)
                 .find({name, strlen(name) + 1}) != std::string_view::npos;
}

void ForEachCall(const hooks::LoadedObject& object, uintptr_t code, size_t size,
                 absl::FunctionRef<void(uintptr_t, uintptr_t)> visit) {
  if (!kCanReadMachineCode || !IsReadable(object, code, size)) return;
  for (uintptr_t at = code; at + kCallSize <= code + size; ++at) {
    if (ReadAt<uint8_t>(at) != kCallOpcode) continue;
    const uintptr_t target = RelativeTarget(at + 1);
    if (IsReadable(object, target, 1)) visit(at + kCallSize, target);
  }
}

void ForEachBranch(const hooks::LoadedObject& object, uintptr_t code,
                   size_t size,
                   absl::FunctionRef<void(uintptr_t, uintptr_t)> visit) {
  if (!kCanReadMachineCode || !IsReadable(object, code, size)) return;
  const uintptr_t end = code + size;
  for (uintptr_t at = code; at + kCallSize <= end; ++at) {
    const auto pair = ReadAt<uint16_t>(at);
    const auto opcode = static_cast<uint8_t>(pair);
    if (opcode == kCallOpcode || opcode == kJumpOpcode) {
      const uintptr_t target = RelativeTarget(at + 1);
      if (target - code >= size && IsReadable(object, target, 1))
        visit(at, target);
    } else if ((pair == kIndirectCall || pair == kIndirectJump) &&
               at + 6 <= end) {  // -fno-plt
      const uintptr_t slot = RelativeTarget(at + 2);
      if (IsReadable(object, slot, sizeof(slot)))
        visit(at, ReadAt<uintptr_t>(slot));
    }
  }
}

void ForEachDataReference(const hooks::LoadedObject& object, uintptr_t code,
                          size_t size,
                          absl::FunctionRef<void(uintptr_t)> visit) {
  if (!kCanReadMachineCode || !IsReadable(object, code, size)) return;
  const bool fixed_addresses = object.base == 0;
  for (uintptr_t at = code; at + 6 <= code + size; ++at) {
    const auto opcode = ReadAt<uint8_t>(at);
    uintptr_t target = 0;
    if ((opcode == kLeaOpcode || opcode == kLoadOpcode) &&
        (ReadAt<uint8_t>(at + 1) & 0xC7) == 0x05) {  // rel32(%rip)
      target = RelativeTarget(at + 2);
    } else if (fixed_addresses) {  // An immediate or a displacement.
      target = ReadAt<uint32_t>(at + 1);
    }
    if (target != 0 && IsReadable(object, target, 1)) visit(target);
  }
}

}  // namespace cerebro
