#include "analyzer/binary/symbol_table.h"

#include <elf.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/types/span.h"

namespace cerebro {

bool NamesSanitizerReport(absl::string_view symbol) {
  return absl::StartsWith(symbol, "__asan_report_") ||
         absl::StartsWith(symbol, "__ubsan_handle_") ||
         absl::StartsWith(symbol, "__msan_warning");
}

SymbolTable::SymbolTable(const hooks::LoadedObject& object)
    : file_(FileOf(object)) {
  ReadNames(object);
  ReadUnwindTable(object);
  // Stable, so that a name wins over the unwind table's entry.
  std::stable_sort(
      functions_.begin(), functions_.end(),
      [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
  functions_.erase(std::unique(functions_.begin(), functions_.end(),
                               [](const Symbol& a, const Symbol& b) {
                                 return a.address == b.address;
                               }),
                   functions_.end());
  for (size_t i = 0; i < functions_.size(); ++i) {
    Symbol& symbol = functions_[i];
    const ElfW(Phdr)* segment = object.SegmentOf(symbol.address);
    uintptr_t end = segment != nullptr ? object.End(*segment) : symbol.address;
    if (i + 1 < functions_.size()) {
      end = std::min(end, functions_[i + 1].address);
    }
    if (symbol.size == 0 || symbol.size > end - symbol.address) {
      symbol.size = end - symbol.address;
    }
  }
}

const SymbolTable::Symbol* SymbolTable::Find(uintptr_t address) const {
  const auto after = std::partition_point(
      functions_.begin(), functions_.end(),
      [address](const Symbol& symbol) { return symbol.address <= address; });
  if (after == functions_.begin()) return nullptr;
  const Symbol& symbol = *(after - 1);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

void SymbolTable::ReadNames(const hooks::LoadedObject& object) {
  const ElfW(Shdr)* table = nullptr;
  for (const ElfW(Shdr) & section : file_.sections()) {
    if (section.sh_type == SHT_SYMTAB ||
        (section.sh_type == SHT_DYNSYM && table == nullptr)) {
      table = &section;
    }
  }
  if (table == nullptr) return;
  const ElfW(Shdr)& names = file_.LinkOf(*table);
  absl::string_view unit;  // A file symbol precedes that unit's local symbols.
  for (const ElfW(Sym) & symbol : file_.ItemsOf<ElfW(Sym)>(*table)) {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    if (type == STT_FILE) unit = file_.TextAt(names, symbol.st_name);
    if (type != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    // The linker also makes hidden functions local, away from their unit.
    const bool is_static = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL &&
                           ELF64_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    functions_.push_back(
        {object.base + symbol.st_value, static_cast<uint32_t>(symbol.st_size),
         file_.TextAt(names, symbol.st_name), is_static ? unit : ""});
  }
}

void SymbolTable::ReadUnwindTable(const hooks::LoadedObject& object) {
  // The layout of .eh_frame_hdr that every linker writes: version 1, then
  // 32-bit fields, with rows relative to the header.
  struct Header {
    uint8_t version, frames_encoding, count_encoding, row_encoding;
    int32_t frames;
    uint32_t count;
  };
  struct Row {
    int32_t function, description;
  };
  for (const ElfW(Phdr) & segment :
       absl::MakeSpan(object.headers, object.header_count)) {
    if (segment.p_type != PT_GNU_EH_FRAME) continue;
    const uintptr_t start = object.Begin(segment);
    const auto* header = reinterpret_cast<const Header*>(start);
    if (segment.p_memsz < sizeof(Header) || header->version != 1 ||
        header->frames_encoding != 0x1B || header->count_encoding != 0x03 ||
        header->row_encoding != 0x3B ||
        header->count > (segment.p_memsz - sizeof(Header)) / sizeof(Row)) {
      return;
    }
    for (const Row& row : absl::MakeSpan(
             reinterpret_cast<const Row*>(header + 1), header->count)) {
      functions_.push_back({start + row.function, 0, "", ""});
    }
  }
}

}  // namespace cerebro
