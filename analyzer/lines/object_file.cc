#include "analyzer/lines/object_file.h"

#include <fcntl.h>
#include <md5.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/binary/flow_graph.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/arena.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr size_t kMaxImageBytes = size_t{1} << 40;
constexpr size_t kMaxUnnamedDataBytes = 2048;
constexpr Elf64_Word kPackedRelocations = 19;  // SHT_RELR, which is new.
constexpr size_t kMaxInflation = 1032;         // Of deflate.

}  // namespace

absl::StatusOr<std::unique_ptr<ObjectFile>> ObjectFile::Open(
    std::string path, const char* source) {
  const std::string read = source != nullptr ? source : path;
  const int descriptor = OpenOutOfTheWay(read);
  if (descriptor < 0) return SystemError("cannot read", path);
  std::unique_ptr<ObjectFile> file(
      new ObjectFile(std::move(path), read.c_str(), descriptor));
  if (!file->Load()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", Printable(file->path_), "' is not a whole 64-bit ELF program"));
  }
  file->ReadSections();
  hooks::LoadedObject image = file->image_;
  image.path = read.c_str();
  file->symbols_.emplace(image);
  return file;
}

ObjectFile::~ObjectFile() {
  close(descriptor_);
  if (image_size_ > 0)
    munmap(reinterpret_cast<void*>(image_.base), image_size_);
}

bool ObjectFile::Load() {
  const absl::Span<const Elf64_Phdr> headers = file_.segments();
  const size_t file_size = bytes().size();
  if (headers.empty()) return false;
  size_t size = 0;
  for (const Elf64_Phdr& it : headers) {
    if (it.p_offset > file_size || it.p_filesz > file_size - it.p_offset ||
        it.p_filesz > it.p_memsz ||
        std::max(it.p_vaddr, it.p_memsz) > kMaxImageBytes)
      return false;
    size = std::max(size, it.p_vaddr + it.p_memsz + 1);
  }
  void* const base =
      arena::MapAside(size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
  if (base == MAP_FAILED) return false;
  image_size_ = size;
  image_ = {reinterpret_cast<uintptr_t>(base), path_.c_str(), headers.data(),
            headers.size()};
  for (const Elf64_Phdr& it : headers) {
    if (it.p_type == PT_LOAD)
      std::memcpy(static_cast<char*>(base) + it.p_vaddr,
                  bytes().data() + it.p_offset, it.p_filesz);
  }
  return true;
}

void ObjectFile::ReadSections() {
  Range pc_table;
  for (const Elf64_Shdr& it : file_.sections()) {
    const absl::string_view name = file_.NameOf(it);
    if (it.sh_type == SHT_SYMTAB) ReadVariables(it);
    if (name == ".debug_line") line_section_ = it;
    const Range range = {image_.base + it.sh_addr,
                         image_.base + it.sh_addr + it.sh_size};
    if ((it.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC ||
        !IsReadable(image_, range.begin, it.sh_size))
      continue;
    if (it.sh_type == SHT_RELA) Relocate(it);
    if (it.sh_type == kPackedRelocations) RelocatePacked(it);
    if (it.sh_type == SHT_INIT_ARRAY) constructors_ = range;
    if (name == "__sancov_pcs") pc_table = range;
    if (name == ".dynstr") imports_ = range;
    if (it.sh_type == SHT_PROGBITS && !absl::StartsWith(name, "__sancov"))
      data_sections_.push_back(range);
  }
  ReadPcTable(pc_table);
}

void ObjectFile::Relocate(const Elf64_Shdr& relocations) {
  const Elf64_Shdr& table = file_.LinkOf(relocations);
  const Elf64_Shdr& strings = file_.LinkOf(table);
  const absl::Span<const Elf64_Sym> symbols = file_.ItemsOf<Elf64_Sym>(table);
  for (const Elf64_Rela& it : file_.ItemsOf<Elf64_Rela>(relocations)) {
    const uintptr_t slot = image_.base + it.r_offset;
    const size_t index = ELF64_R_SYM(it.r_info);
    uintptr_t value = image_.base + it.r_addend;
    if (index > 0 && index < symbols.size()) {
      const Elf64_Sym& symbol = symbols[index];
      value = symbol.st_shndx != SHN_UNDEF
                  ? value + symbol.st_value
                  : image_.base + strings.sh_addr + symbol.st_name;
    }
    if (IsReadable(image_, slot, sizeof(value)))
      std::memcpy(reinterpret_cast<void*>(slot), &value, sizeof(value));
  }
}

// An even entry is an address. An odd one has a bit for each of the next words.
void ObjectFile::RelocatePacked(const Elf64_Shdr& relocations) {
  constexpr size_t kWord = sizeof(uintptr_t);
  uintptr_t next = 0;
  for (const uint64_t entry : file_.ItemsOf<uint64_t>(relocations)) {
    const bool is_address = entry % 2 == 0;
    if (is_address) next = image_.base + entry;
    for (size_t i = 0; i < (is_address ? 1 : 63); ++i, next += kWord) {
      if ((!is_address && (entry >> (i + 1) & 1) == 0) ||
          !IsReadable(image_, next, kWord))
        continue;
      const uintptr_t value = image_.base + ReadAt<uintptr_t>(next);
      std::memcpy(reinterpret_cast<void*>(next), &value, kWord);
    }
  }
}

absl::string_view ObjectFile::LineSection() const {
  const absl::Span<const char> bytes = file_.ItemsOf<char>(line_section_);
  Elf64_Chdr header;
  if ((line_section_.sh_flags & SHF_COMPRESSED) == 0 ||
      bytes.size() < sizeof(header))
    return {bytes.data(), bytes.size()};
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (inflated_lines_.empty() && header.ch_type == ELFCOMPRESS_ZLIB) {
    uLongf size =
        std::min<size_t>(header.ch_size, kMaxInflation * bytes.size());
    inflated_lines_.resize(size);
    uncompress(reinterpret_cast<Bytef*>(inflated_lines_.data()), &size,
               reinterpret_cast<const Bytef*>(bytes.data()) + sizeof(header),
               bytes.size() - sizeof(header));
  }
  return inflated_lines_;
}

const char* ObjectFile::WhyNoLines() const {
  for (const Elf64_Shdr& it : file_.sections()) {
    const absl::Span<const char> bytes = file_.ItemsOf<char>(it);
    // The header of a compressed section begins with the method.
    if ((it.sh_flags & SHF_COMPRESSED) != 0 && !bytes.empty() &&
        bytes[0] != ELFCOMPRESS_ZLIB)
      return "its debug information is compressed with zstd, which this "
             "system's libdw cannot read; build with -gz=zlib or with no -gz";
  }
  return nullptr;
}

void ObjectFile::ReadVariables(const Elf64_Shdr& table) {
  for (const Elf64_Sym& it : file_.ItemsOf<Elf64_Sym>(table)) {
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
  const absl::string_view lines = LineSection();
  return memmem(lines.data(), lines.size(), digest, sizeof(digest)) == nullptr;
}

}  // namespace cerebro
