#include "analyzer/binary/elf_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "absl/strings/match.h"
#include "engine/base/arena.h"

namespace cerebro {

ElfFile::ElfFile(const char* path) {
  constexpr int kOwnClass = sizeof(void*) == 8 ? ELFCLASS64 : ELFCLASS32;
  const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return;
  struct stat info = {};
  void* bytes = fstat(fd, &info) == 0
                    ? arena::MapAside(info.st_size, PROT_READ, MAP_PRIVATE, fd)
                    : MAP_FAILED;
  close(fd);
  if (bytes == MAP_FAILED) return;
  bytes_ = {static_cast<const char*>(bytes), static_cast<size_t>(info.st_size)};
  const auto header = ArrayAt<ElfW(Ehdr)>(0, 1);
  if (!header.empty() && absl::StartsWith(bytes_, ELFMAG) &&
      header[0].e_ident[EI_CLASS] == kOwnClass)
    header_ = header[0];
}

ElfFile::~ElfFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

absl::Span<const ElfW(Phdr)> ElfFile::segments() const {
  return ArrayAt<ElfW(Phdr)>(header_.e_phoff, header_.e_phnum);
}

absl::Span<const ElfW(Shdr)> ElfFile::sections() const {
  return ArrayAt<ElfW(Shdr)>(header_.e_shoff, header_.e_shnum);
}

const ElfW(Shdr) & ElfFile::SectionAt(size_t index) const {
  static constexpr ElfW(Shdr) kEmpty = {};
  return index < sections().size() ? sections()[index] : kEmpty;
}

const ElfW(Shdr) & ElfFile::LinkOf(const ElfW(Shdr) & section) const {
  return SectionAt(section.sh_link);
}

absl::string_view ElfFile::NameOf(const ElfW(Shdr) & section) const {
  return TextAt(SectionAt(header_.e_shstrndx), section.sh_name);
}

absl::string_view ElfFile::TextAt(const ElfW(Shdr) & strings,
                                  size_t offset) const {
  const absl::Span<const char> texts = ItemsOf<char>(strings);
  if (offset >= texts.size()) return {};
  return {&texts[offset], strnlen(&texts[offset], texts.size() - offset)};
}

}  // namespace cerebro
