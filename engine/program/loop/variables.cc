#include "engine/program/loop/variables.h"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "analyzer/binary/elf_file.h"
#include "engine/base/sanitizer.h"

namespace cerebro::program {
namespace {

// They are not the program's, or only the loader writes to them.
constexpr absl::string_view kOtherSections[] = {"__sancov",     "__llvm_prf",
                                                "asan_globals", ".got",
                                                ".dynamic",     ".data.rel.ro"};

template <typename T>
uintptr_t Word(T* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

class Finder {
 public:
  explicit Finder(const Borders& borders) : borders_(borders) {}

  void Add(const hooks::LoadedObject& object, uintptr_t thread_data) {
    const bool is_sanitizer =
        !object.is_executable() &&
        object.SegmentOf(Word(__sanitizer_print_stack_trace)) != nullptr;
    if (is_sanitizer || object.SegmentOf(Word(FindVariables)) != nullptr ||
        (!object.is_executable() &&
         (object.base == getauxval(AT_BASE) ||
          object.SegmentOf(getauxval(AT_SYSINFO_EHDR)) != nullptr)))
      return;
    const ElfFile file(FileOf(object));
    is_complete &= !file.sections().empty();
    for (const ElfW(Shdr) & section : file.sections()) {
      if ((section.sh_flags & SHF_WRITE) == 0 ||
          std::ranges::any_of(kOtherSections, [&](absl::string_view start) {
            return absl::StartsWith(file.NameOf(section), start);
          }))
        continue;
      const bool is_of_thread = (section.sh_flags & SHF_TLS) != 0;
      uintptr_t base = object.base;
      bool is_read_only = false;
      for (const ElfW(Phdr) & segment : file.segments()) {
        if (is_of_thread && segment.p_type == PT_TLS)
          base = thread_data - segment.p_vaddr;
        is_read_only |= segment.p_type == PT_GNU_RELRO &&
                        section.sh_addr - segment.p_vaddr < segment.p_memsz;
      }
      if (is_of_thread ? thread_data == 0 : is_read_only) continue;
      const uintptr_t begin = base + section.sh_addr;
      AddPastBorder({begin, begin + section.sh_size,
                     section.sh_type == SHT_NOBITS && !is_of_thread});
    }
    if (object.is_executable()) AddCopies(object, file);
  }

  std::vector<Region> regions;
  bool is_complete = true;

 private:
  void AddPastBorder(Region region) {
    for (const void* border : {borders_.data, borders_.bss,
                               borders_.thread_data, borders_.thread_bss}) {
      if (Word(border) >= region.begin && Word(border) < region.end)
        region.begin = Word(border);
    }
    if (region.begin < region.end) regions.push_back(region);
  }

  // A library's variable that the executable uses, such as optind, is moved
  // into it, and may lie ahead of the border.
  void AddCopies(const hooks::LoadedObject& object, const ElfFile& file) {
    for (const ElfW(Shdr) & section : file.sections()) {
      if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0)
        continue;
      const auto symbols = file.ItemsOf<ElfW(Sym)>(file.LinkOf(section));
      for (const ElfW(Rela) & it : file.ItemsOf<ElfW(Rela)>(section)) {
        const size_t index = ELF64_R_SYM(it.r_info);
        if (index == 0 || index >= symbols.size() ||
            symbols[index].st_value != it.r_offset ||
            symbols[index].st_shndx >= file.sections().size() ||
            file.NameOf(file.sections()[symbols[index].st_shndx]) != ".bss")
          continue;
        if (absl::StartsWith(file.TextAt(file.LinkOf(file.LinkOf(section)),
                                         symbols[index].st_name),
                             "__asan"))
          continue;
        const uintptr_t begin = object.base + it.r_offset;
        regions.push_back({begin, begin + symbols[index].st_size, false});
      }
    }
  }

  const Borders& borders_;
};

}  // namespace

std::optional<std::vector<Region>> FindVariables(const Borders& borders) {
  Finder finder(borders);
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* it) {
        static_cast<Finder*>(it)->Add({info->dlpi_addr, info->dlpi_name,
                                       info->dlpi_phdr, info->dlpi_phnum},
                                      Word(info->dlpi_tls_data));
        return 0;
      },
      &finder);
  const uintptr_t of_asan = Word(&__asan_option_detect_stack_use_after_return);
  if (borders.data == nullptr || !finder.is_complete ||
      std::ranges::any_of(finder.regions, [&](const Region& it) {
        return of_asan >= it.begin && of_asan < it.end;
      }))
    return std::nullopt;
  return std::move(finder.regions);
}

}  // namespace cerebro::program
