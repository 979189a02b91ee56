#ifndef CEREBRO_ANALYZER_BINARY_ELF_FILE_H_
#define CEREBRO_ANALYZER_BINARY_ELF_FILE_H_

#include <link.h>

#include <cstddef>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/base/files.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

inline const char* FileOf(const hooks::LoadedObject& object) {
  return object.is_executable() ? kOwnExecutable : object.path;
}

// A mapped ELF file. One that is missing or damaged has empty tables.
class ElfFile {
 public:
  explicit ElfFile(const char* path);
  ~ElfFile();
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  absl::string_view bytes() const { return bytes_; }
  absl::Span<const ElfW(Phdr)> segments() const;
  absl::Span<const ElfW(Shdr)> sections() const;
  absl::string_view NameOf(const ElfW(Shdr) & section) const;
  // The section that this one refers to; an empty one if there is none.
  const ElfW(Shdr) & LinkOf(const ElfW(Shdr) & section) const;
  absl::string_view TextAt(const ElfW(Shdr) & strings, size_t offset) const;

  template <typename T>
  absl::Span<const T> ItemsOf(const ElfW(Shdr) & section) const {
    return ArrayAt<T>(section.sh_offset, section.sh_size / sizeof(T));
  }

 private:
  // Empty unless the whole array lies inside the file.
  template <typename T>
  absl::Span<const T> ArrayAt(size_t offset, size_t count) const {
    if (offset > bytes_.size() ||
        count > (bytes_.size() - offset) / sizeof(T) ||
        offset % alignof(T) != 0) {
      return {};
    }
    return {reinterpret_cast<const T*>(bytes_.data() + offset), count};
  }
  const ElfW(Shdr) & SectionAt(size_t index) const;

  absl::string_view bytes_;
  ElfW(Ehdr) header_ = {};
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_ELF_FILE_H_
