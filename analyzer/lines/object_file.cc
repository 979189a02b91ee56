#include "analyzer/lines/object_file.h"

#include <fcntl.h>
#include <libelf.h>
#include <md5.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/binary/flow_graph.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr size_t kMaxImageBytes = size_t{1} << 40;
constexpr size_t kMaxUnnamedDataBytes = 2048;

template <typename T>
absl::Span<const T> ItemsOf(Elf_Scn* section) {
  const Elf_Data* data = elf_getdata(section, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const T*>(data->d_buf), data->d_size / sizeof(T)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<ObjectFile>> ObjectFile::Open(std::string path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return SystemError("cannot read", path);
  elf_version(EV_CURRENT);
  Elf* const elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  const absl::Cleanup closer = [&] {
    elf_end(elf);
    close(descriptor);
  };
  std::unique_ptr<ObjectFile> file(new ObjectFile(std::move(path)));
  if (!file->Load(elf)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", Printable(file->path_), "' is not a whole 64-bit ELF program"));
  }
  file->ReadSections(elf);
  file->symbols_.emplace(file->image_);
  return file;
}

ObjectFile::~ObjectFile() {
  if (image_size_ > 0)
    munmap(reinterpret_cast<void*>(image_.base), image_size_);
}

bool ObjectFile::Load(Elf* elf) {
  size_t count = 0;
  size_t file_size = 0;
  const Elf64_Phdr* headers = elf64_getphdr(elf);
  const char* bytes = elf_rawfile(elf, &file_size);
  if (headers == nullptr || elf_getphdrnum(elf, &count) != 0) return false;
  headers_.assign(headers, headers + count);
  size_t size = 0;
  for (const Elf64_Phdr& it : headers_) {
    if (it.p_offset > file_size || it.p_filesz > file_size - it.p_offset ||
        it.p_filesz > it.p_memsz ||
        std::max(it.p_vaddr, it.p_memsz) > kMaxImageBytes)
      return false;
    size = std::max(size, it.p_vaddr + it.p_memsz + 1);
  }
  void* const base = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return false;
  image_size_ = size;
  image_ = {reinterpret_cast<uintptr_t>(base), path_.c_str(), headers_.data(),
            headers_.size()};
  for (const Elf64_Phdr& it : headers_) {
    if (it.p_type == PT_LOAD)
      std::memcpy(static_cast<char*>(base) + it.p_vaddr, bytes + it.p_offset,
                  it.p_filesz);
  }
  return true;
}

void ObjectFile::ReadSections(Elf* elf) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  Range pc_table;
  for (Elf_Scn* it = nullptr; (it = elf_nextscn(elf, it)) != nullptr;) {
    const Elf64_Shdr* header = elf64_getshdr(it);
    if (header == nullptr) continue;
    const absl::string_view name =
        absl::NullSafeStringView(elf_strptr(elf, names, header->sh_name));
    if (header->sh_type == SHT_SYMTAB) ReadVariables(it);
    if (name == ".debug_line") {
      line_section_offset_ = header->sh_offset;
      line_section_size_ = header->sh_size;
    }
    const Range range = {image_.base + header->sh_addr,
                         image_.base + header->sh_addr + header->sh_size};
    if ((header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC ||
        !IsReadable(image_, range.begin, header->sh_size))
      continue;
    if (header->sh_type == SHT_RELA) Relocate(elf, it);
    if (header->sh_type == SHT_INIT_ARRAY) constructors_ = range;
    if (name == "__sancov_pcs") pc_table = range;
    if (name == ".dynstr") imports_ = range;
    if (header->sh_type == SHT_PROGBITS && !absl::StartsWith(name, "__sancov"))
      data_sections_.push_back(range);
  }
  ReadPcTable(pc_table);
}

void ObjectFile::Relocate(Elf* elf, Elf_Scn* relocations) {
  Elf_Scn* const table = elf_getscn(elf, elf64_getshdr(relocations)->sh_link);
  const Elf64_Shdr* header = elf64_getshdr(table);
  const Elf64_Shdr* strings =
      header != nullptr ? elf64_getshdr(elf_getscn(elf, header->sh_link))
                        : nullptr;
  const absl::Span<const Elf64_Sym> symbols = ItemsOf<Elf64_Sym>(table);
  for (const Elf64_Rela& it : ItemsOf<Elf64_Rela>(relocations)) {
    const uintptr_t slot = image_.base + it.r_offset;
    const size_t index = ELF64_R_SYM(it.r_info);
    uintptr_t value = image_.base + it.r_addend;
    if (index > 0 && index < symbols.size() && strings != nullptr) {
      const Elf64_Sym& symbol = symbols[index];
      value = symbol.st_shndx != SHN_UNDEF
                  ? value + symbol.st_value
                  : image_.base + strings->sh_addr + symbol.st_name;
    }
    if (IsReadable(image_, slot, sizeof(value)))
      std::memcpy(reinterpret_cast<void*>(slot), &value, sizeof(value));
  }
}

void ObjectFile::ReadVariables(Elf_Scn* table) {
  for (const Elf64_Sym& it : ItemsOf<Elf64_Sym>(table)) {
    const uintptr_t begin = image_.base + it.st_value;
    if (ELF64_ST_TYPE(it.st_info) == STT_OBJECT && it.st_size > 0 &&
        IsReadable(image_, begin, it.st_size))
      variables_.push_back({begin, begin + it.st_size});
  }
  std::sort(variables_.begin(), variables_.end(),
            [](Range a, Range b) { return a.begin < b.begin; });
}

// Each row is an address, and 1 if a function starts there.
void ObjectFile::ReadPcTable(Range table) {
  constexpr size_t kWord = sizeof(uintptr_t);
  std::vector<uintptr_t> repeated;
  std::vector<uintptr_t>* pcs = &repeated;
  for (uintptr_t at = table.begin; at + 2 * kWord <= table.end;
       at += 2 * kWord) {
    const uintptr_t pc = Relocated(image_, ReadAt<uintptr_t>(at));
    if ((ReadAt<uintptr_t>(at + kWord) & 1) != 0) {
      const auto [entry, is_new] = counter_pcs_.try_emplace(pc);
      pcs = is_new ? &entry->second : &repeated;
    }
    pcs->push_back(pc);
  }
}

std::vector<uintptr_t> ObjectFile::CounterPcs(uintptr_t function) const {
  const auto entry = counter_pcs_.find(function);
  if (entry != counter_pcs_.end()) return entry->second;
  std::vector<uintptr_t> pcs;
  const SymbolTable::Symbol* symbol = symbols_->Find(function);
  if (symbol == nullptr || symbol->address != function) return pcs;
  ForEachCall(
      image_, function, symbol->size, [&](uintptr_t end, uintptr_t target) {
        if (NameAt(FollowPlt(image_, target)) == "__sanitizer_cov_trace_pc")
          pcs.push_back(pcs.empty() ? function : end);
      });
  return pcs;
}

absl::string_view ObjectFile::NameAt(uintptr_t address) const {
  if (IsImport(address)) return reinterpret_cast<const char*>(address);
  const SymbolTable::Symbol* symbol = symbols_->Find(address);
  return symbol != nullptr && symbol->address == address ? symbol->name : "";
}

ObjectFile::Range ObjectFile::DataAt(uintptr_t address) const {
  const auto section =
      std::find_if(data_sections_.begin(), data_sections_.end(),
                   [address](Range it) { return it.Has(address); });
  if (section == data_sections_.end()) return {};
  const auto next =
      std::partition_point(variables_.begin(), variables_.end(),
                           [address](Range it) { return it.begin <= address; });
  if (next != variables_.begin() && next[-1].Has(address)) return next[-1];
  return {address,
          std::min({address + kMaxUnnamedDataBytes, section->end,
                    next != variables_.end() ? next->begin : section->end})};
}

// DWARF 5 has each file's MD5 in the header of its line table, as plain bytes.
bool ObjectFile::Predates(const std::string& source,
                          absl::string_view text) const {
  if (!IsNewer(source, path_)) return false;
  uint8_t digest[MD5_DIGEST_LENGTH];
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const uint8_t*>(text.data()),
            text.size());
  MD5Final(digest, &context);
  const absl::string_view lines = symbols_->file().substr(
      std::min(line_section_offset_, symbols_->file().size()),
      line_section_size_);
  return memmem(lines.data(), lines.size(), digest, sizeof(digest)) == nullptr;
}

}  // namespace cerebro
