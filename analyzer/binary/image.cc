#include "analyzer/binary/image.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string_view>

#include "absl/types/span.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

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

size_t DynamicSize(const hooks::LoadedObject& object, int64_t tag) {
  const uintptr_t value = DynamicAddress(object, tag);
  return value != 0 ? value - object.base : 0;
}

const char* SymbolOf(const hooks::LoadedObject& object,
                     const Elf64_Rela& relocation) {
  const auto symbol =
      ReadAt<Elf64_Sym>(DynamicAddress(object, DT_SYMTAB) +
                        ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym));
  return reinterpret_cast<const char*>(DynamicAddress(object, DT_STRTAB) +
                                       symbol.st_name);
}

// The loader protects the whole pages of its table once it has filled it.
void WriteSlot(const hooks::LoadedObject& object, uintptr_t slot,
               uintptr_t value) {
  const uintptr_t page_size = getpagesize();
  void* const page = reinterpret_cast<void*>(slot & -page_size);
  if (IsReadOnly(object, slot, sizeof(slot)) ||
      mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
    return;
  *reinterpret_cast<volatile uintptr_t*>(slot) = value;
  for (size_t i = 0; i < object.header_count; ++i) {
    const Elf64_Phdr& segment = object.headers[i];
    if (segment.p_type == PT_GNU_RELRO && slot >= object.Begin(segment) &&
        slot < (object.End(segment) & -page_size))
      mprotect(page, page_size, PROT_READ);
  }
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

// The slots are in the order of their relocations, after the loader's three.
const char* LazyPltName(const hooks::LoadedObject& object, uintptr_t target) {
  const uintptr_t slot = GotSlot(object, target);
  if (slot == 0 || !LeadsToLoader(object, ReadAt<uintptr_t>(slot)))
    return nullptr;
  const size_t number =
      (slot - DynamicAddress(object, DT_PLTGOT)) / sizeof(slot) - 3;
  const uintptr_t row =
      DynamicAddress(object, DT_JMPREL) + number * sizeof(Elf64_Rela);
  if (!IsReadable(object, row, sizeof(Elf64_Rela))) return nullptr;
  const auto relocation = ReadAt<Elf64_Rela>(row);
  if (object.base + relocation.r_offset != slot) return nullptr;
  return SymbolOf(object, relocation);
}

// A pointer in the data may have been changed since, and a call's may not have
// been bound yet.
void RebindImport(const hooks::LoadedObject& object, const char* name,
                  uintptr_t function, uintptr_t replacement) {
  for (const auto& [table, size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& it : absl::MakeSpan(
             reinterpret_cast<const Elf64_Rela*>(DynamicAddress(object, table)),
             DynamicSize(object, size) / sizeof(Elf64_Rela))) {
      if (ELF64_R_SYM(it.r_info) == 0 ||
          std::string_view(SymbolOf(object, it)) != name)
        continue;
      const uintptr_t slot = object.base + it.r_offset;
      if (table == DT_JMPREL || ReadAt<uintptr_t>(slot) == function)
        WriteSlot(object, slot, replacement);
    }
  }
}

bool Imports(const hooks::LoadedObject& object, const char* name) {
  const uintptr_t names = DynamicAddress(object, DT_STRTAB);
  const size_t size = DynamicSize(object, DT_STRSZ);
  return IsReadable(object, names, size) &&
         std::string_view(reinterpret_cast<const char*>(names), size)
                 .find({name, strlen(name) + 1}) != std::string_view::npos;
}

}  // namespace cerebro
