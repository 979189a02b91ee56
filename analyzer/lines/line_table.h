#ifndef CEREBRO_ANALYZER_LINES_LINE_TABLE_H_
#define CEREBRO_ANALYZER_LINES_LINE_TABLE_H_

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "analyzer/lines/object_file.h"

namespace cerebro {

struct SourceLine {
  uint32_t file = 0;  // Of a LineTable.
  uint32_t line = 0;  // 0 if the code has none.

  auto operator<=>(const SourceLine&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, SourceLine it) {
    return Hash::combine(std::move(hash), it.file, it.line);
  }
};

// Which lines the code of some objects comes from. Their debug information is
// read with libdw, a translation unit at a time, as it is needed.
class LineTable {
 public:
  struct File {
    std::string path;
    const ObjectFile* object;  // The first that names it.
    // Of the language's library, the compiler or the test framework.
    bool is_system;
  };

  // A line, and the inlined function that it is in. That name is empty for a
  // line of the function that holds the code.
  using FrameVisitor =
      absl::FunctionRef<void(SourceLine, const std::string& inlined)>;
  using RowVisitor = absl::FunctionRef<void(ObjectFile::Range code, SourceLine,
                                            const std::string& inlined)>;

  LineTable();
  ~LineTable();

  // The object must outlive the table. Without libdw it has no lines.
  void Add(const ObjectFile& object);
  // Whether there is debug information for that code. Reads no unit.
  bool Covers(uintptr_t address) const { return UnitAt(address) != nullptr; }
  // Whether its lines can be read too.
  bool HasLinesAt(uintptr_t address);
  // Frees what libdw holds, until the next read.
  void Rest();

  // Those of the units read so far.
  const std::vector<File>& files() const { return files_; }

  // Visits the line of each piece of that code, and then the lines of the calls
  // that it was inlined by.
  void ForEachFrame(ObjectFile::Range code, FrameVisitor visit);
  // The same for all code of the units that name a wanted file.
  void ForEachRow(absl::FunctionRef<bool(absl::string_view name)> is_wanted,
                  RowVisitor visit);

  // The innermost frame that is not in a system file, if there is one.
  SourceLine UserLineAt(uintptr_t address);

 private:
  struct Unit;
  class Reader;
  struct Piece {
    ObjectFile::Range code;
    Unit* unit;
  };

  Unit* UnitAt(uintptr_t address) const;
  uint32_t FileOf(std::string path, const ObjectFile& object);

  std::vector<std::unique_ptr<Reader>> readers_;
  std::vector<std::unique_ptr<Unit>> units_;
  std::vector<Piece> pieces_;  // Sorted.
  std::vector<File> files_;
  absl::flat_hash_map<std::string, uint32_t> file_ids_;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_LINE_TABLE_H_
