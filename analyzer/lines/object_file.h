#ifndef CEREBRO_ANALYZER_LINES_OBJECT_FILE_H_
#define CEREBRO_ANALYZER_LINES_OBJECT_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "analyzer/binary/symbol_table.h"

namespace cerebro {

// An executable or a library, laid out and relocated in memory as the loader
// would, but only to be read. All addresses are those of that image.
class ObjectFile {
 public:
  struct Range {
    uintptr_t begin = 0;
    uintptr_t end = 0;

    bool Has(uintptr_t address) const {
      return address >= begin && address < end;
    }
  };

  // The file stays open, so a rebuild changes nothing. With a `source`, that is
  // what is read, and `path` only names it.
  static absl::StatusOr<std::unique_ptr<ObjectFile>> Open(
      std::string path, const char* source = nullptr);
  ~ObjectFile();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  absl::string_view bytes() const { return file_.bytes(); }
  const hooks::LoadedObject& image() const { return image_; }
  const SymbolTable& symbols() const { return *symbols_; }

  // Where the blocks of the function's counters begin: by the PC table, or by
  // its calls of trace-pc. The first is the function's own address.
  std::vector<uintptr_t> CounterPcs(uintptr_t function) const;

  // A pointer to what another object defines points at its name.
  bool IsImport(uintptr_t address) const { return imports_.Has(address); }
  // Of an import, or of the function that starts there; otherwise empty.
  absl::string_view NameAt(uintptr_t address) const;

  // The variable or constant that holds `address`, or some bytes from there on
  // if it has no symbol. Empty for code and for the coverage tables.
  Range DataAt(uintptr_t address) const;
  // The pointers to the functions that run before main().
  Range constructors() const { return constructors_; }

  // Whether the file was last written before `source`, and none of its debug
  // information has the checksum of `text`.
  bool Predates(const std::string& source, absl::string_view text) const;

  // Why its debug information may be unreadable, with the fix; or null.
  const char* WhyNoLines() const;

 private:
  ObjectFile(std::string path, const char* source, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor), file_(source) {}
  bool Load();
  void ReadSections();
  void Relocate(const Elf64_Shdr& relocations);
  void RelocatePacked(const Elf64_Shdr& relocations);
  absl::string_view LineSection() const;
  void ReadVariables(const Elf64_Shdr& table);
  void ReadPcTable(Range table);

  const std::string path_;
  const int descriptor_;
  const ElfFile file_;
  hooks::LoadedObject image_;
  size_t image_size_ = 0;
  std::optional<SymbolTable> symbols_;
  Range imports_;
  Range constructors_;
  std::vector<Range> data_sections_;
  std::vector<Range> variables_;  // Sorted.
  absl::flat_hash_map<uintptr_t, std::vector<uintptr_t>> counter_pcs_;
  Elf64_Shdr line_section_ = {};
  mutable std::string inflated_lines_;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_OBJECT_FILE_H_
