#include "analyzer/lines/line_table.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "analyzer/lines/libdw.h"
#include "engine/base/files.h"

namespace cerebro {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
constexpr int kMaxNesting = 512;

// A library's own folder in /usr/include may be what is being fuzzed.
bool IsSystemFile(absl::string_view path) {
  for (const char* part :
       {"/include/c++/", "/lib/clang/", "/lib/gcc/", "-linux-gnu/bits/",
        "-linux-gnu/sys/", "/usr/include/bits/", "/usr/include/sys/",
        "/include/gtest/", "/include/gmock/", "/googletest/", "/googlemock/",
        "/include/cerebro/", "/rustc/", "/rustlib/", "/library/core/",
        "/library/alloc/", "/library/std/", "/FuzzedDataProvider.h"}) {
    if (absl::StrContains(path, part)) return true;
  }
  return absl::ConsumePrefix(&path, "/usr/include/") &&
         !absl::StrContains(path, '/');
}

Dwarf_Word NumberOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  libdw.formudata(libdw.attr_integrate(&die, name, &attribute), &number);
  return number;
}

const char* TextOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return libdw.formstring(libdw.attr_integrate(&die, name, &attribute));
}

void ForEachRange(Dwarf_Die& die, const hooks::LoadedObject& image,
                  absl::FunctionRef<void(ObjectFile::Range)> visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0;
       (next = libdw.ranges(&die, next, &base, &begin, &end)) > 0;) {
    // The linker leaves those of discarded code at or near 0.
    const ElfW(Phdr)* segment = image.SegmentOf(image.base + begin);
    if (begin > 1 && segment != nullptr && (segment->p_flags & PF_X) != 0)
      visit({image.base + begin, image.base + end});
  }
}

}  // namespace

struct LineTable::Unit {
  struct Row {
    uintptr_t address;
    SourceLine line;
    uint32_t inlined = kNone;  // The innermost call.
  };
  struct Inlined {
    SourceLine call;
    uint32_t name;
    uint32_t outer;
  };

  // The row that holds `address`, or else the first.
  std::vector<Row>::iterator RowAt(uintptr_t address) {
    const auto next = std::partition_point(
        rows.begin(), rows.end(),
        [address](const Row& it) { return it.address <= address; });
    return next - (next != rows.begin());
  }

  void Visit(const Row& row, FrameVisitor visit) const {
    SourceLine line = row.line;
    for (uint32_t at = row.inlined; at != kNone; at = calls[at].outer) {
      if (line.line > 0) visit(line, names[calls[at].name]);
      line = calls[at].call;
    }
    if (line.line > 0) visit(line, names[0]);
  }

  Reader& reader;
  const Dwarf_Off offset;
  bool is_read = false;
  std::vector<Row> rows = {};  // Sorted; each lasts until the next.
  std::vector<Inlined> calls = {};
  std::vector<std::string> names = {""};
};

// The debug information of one object.
class LineTable::Reader {
 public:
  Reader(LineTable& table, const ObjectFile& object)
      : table_(table), object_(object) {}
  ~Reader() { Rest(); }

  void Rest() { libdw.end(std::exchange(dwarf_, nullptr)); }

  void ListUnits() {
    Dwarf_Die die;
    for (Dwarf_CU* it = nullptr;
         libdw.get_units(Handle(), it, &it, nullptr, nullptr, &die, nullptr) ==
         0;) {
      table_.units_.emplace_back(new Unit{*this, libdw.dieoffset(&die)});
      ForEachRange(die, object_.image(), [this](ObjectFile::Range code) {
        table_.pieces_.push_back({code, table_.units_.back().get()});
      });
    }
  }

  bool Names(const Unit& unit,
             absl::FunctionRef<bool(absl::string_view)> is_wanted) {
    Dwarf_Die die;
    const std::vector<std::string> paths = PathsOf(unit, die);
    return std::any_of(paths.begin(), paths.end(), [&](const std::string& it) {
      return is_wanted(NameOf(it));
    });
  }

  void Read(Unit& unit) {
    if (std::exchange(unit.is_read, true)) return;
    Dwarf_Die die;
    files_.clear();
    for (std::string& path : PathsOf(unit, die))
      files_.push_back(table_.FileOf(std::move(path), object_));
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    if (files_.empty() || libdw.getsrclines(&die, &lines, &count) != 0) return;
    unit.rows.reserve(count);
    discarded_end_ = 0;
    is_kept_from_.clear();
    libdw.getfuncs(&die, NoteFunction, this, 0);
    for (size_t i = 0; i < count; ++i) AddRow(libdw.onesrcline(lines, i), unit);
    name_ids_.clear();
    ReadInlined(die, kNone, 0, unit);
  }

 private:
  Dwarf* Handle() {
    if (dwarf_ == nullptr)
      dwarf_ = libdw.begin(object_.descriptor(), DWARF_C_READ);
    return dwarf_;
  }

  std::vector<std::string> PathsOf(const Unit& unit, Dwarf_Die& die) {
    Dwarf_Files* files = nullptr;
    size_t count = 0;
    if (libdw.offdie(Handle(), unit.offset, &die) == nullptr ||
        libdw.getsrcfiles(&die, &files, &count) != 0)
      return {};
    const absl::string_view folder =
        absl::NullSafeStringView(TextOf(die, DW_AT_comp_dir));
    std::vector<std::string> paths;
    for (size_t i = 0; i < count; ++i) {
      const absl::string_view path =
          absl::NullSafeStringView(libdw.filesrc(files, i, nullptr, nullptr));
      const bool is_whole = folder.empty() || absl::StartsWith(path, "/") ||
                            absl::StartsWith(path, JoinPath(folder, ""));
      paths.push_back(Locate(
          is_whole ? std::string(path) : JoinPath(folder, path), folder));
    }
    return paths;
  }

  SourceLine LineOf(size_t file, int64_t line) const {
    if (file >= files_.size() || line <= 0) return {};
    return {files_[file], static_cast<uint32_t>(line)};
  }

  // The rows of a function that the linker has discarded start at address 0,
  // and may reach into real code. libdw mixes them in, so they go by their
  // lines.
  static int NoteFunction(Dwarf_Die* die, void* reader) {
    Reader& self = *static_cast<Reader*>(reader);
    Dwarf_Addr address = 0;
    if (libdw.lowpc(die, &address) != 0) return DWARF_CB_OK;
    if (address == 0)
      self.discarded_end_ =
          std::max(self.discarded_end_, NumberOf(*die, DW_AT_high_pc));
    self.is_kept_from_[self.LineOf(NumberOf(*die, DW_AT_decl_file),
                                   NumberOf(*die, DW_AT_decl_line))] |=
        address != 0;
    return DWARF_CB_OK;
  }

  bool IsDiscarded(Dwarf_Addr address, bool is_end, SourceLine line) const {
    if (address > discarded_end_) return false;
    const auto next = is_kept_from_.upper_bound(line);
    return (is_end && address == discarded_end_) ||
           (next != is_kept_from_.begin() &&
            std::prev(next)->first.file == line.file &&
            !std::prev(next)->second);
  }

  // A generator's #line may be relative to a folder above the compiler's.
  const std::string& Locate(const std::string& path, absl::string_view folder) {
    constexpr int kMaxFoldersUp = 3;
    const auto [entry, is_new] = places_.try_emplace(path, NormalPath(path));
    absl::string_view rest = path;
    if (!is_new || !absl::ConsumePrefix(&rest, JoinPath(folder, "")) ||
        KindOfPath(path) != PathKind::kMissing)
      return entry->second;
    std::string above(folder);
    for (int i = 0; i < kMaxFoldersUp; ++i) {
      const std::string other = JoinPath(above = DirectoryOf(above), rest);
      if (KindOfPath(other) == PathKind::kFile)
        return entry->second = NormalPath(other);
    }
    return entry->second;
  }

  void AddRow(Dwarf_Line* row, Unit& unit) const {
    Dwarf_Addr address = 0;
    Dwarf_Files* files = nullptr;
    size_t file = 0;
    int line = 0;
    bool is_end = false;
    libdw.lineaddr(row, &address);
    libdw.line_file(row, &files, &file);
    libdw.lineno(row, &line);
    libdw.lineendsequence(row, &is_end);
    if (IsDiscarded(address, is_end, LineOf(file, line))) return;
    address += object_.image().base;
    if (!unit.rows.empty() && unit.rows.back().address == address)
      unit.rows.pop_back();
    unit.rows.push_back({address, LineOf(file, is_end ? 0 : line)});
  }

  void ReadInlined(Dwarf_Die& parent, uint32_t outer, int depth, Unit& unit) {
    Dwarf_Die die;
    if (depth > kMaxNesting || libdw.child(&parent, &die) != 0) return;
    do {
      switch (libdw.tag(&die)) {
        case DW_TAG_inlined_subroutine:
          ReadInlined(die, AddInlined(die, outer, unit), depth + 1, unit);
          break;
        case DW_TAG_subprogram:
        case DW_TAG_lexical_block:
        case DW_TAG_namespace:
          ReadInlined(die, outer, depth + 1, unit);
          break;
        default:
          break;
      }
    } while (libdw.siblingof(&die, &die) == 0);
  }

  uint32_t AddInlined(Dwarf_Die& die, uint32_t outer, Unit& unit) {
    const char* name = TextOf(die, DW_AT_linkage_name);
    if (name == nullptr) name = TextOf(die, DW_AT_name);
    const auto [entry, is_new] = name_ids_.try_emplace(name, unit.names.size());
    if (is_new) unit.names.emplace_back(name != nullptr ? name : "?");
    const uint32_t index = unit.calls.size();
    unit.calls.push_back(
        {LineOf(NumberOf(die, DW_AT_call_file), NumberOf(die, DW_AT_call_line)),
         entry->second, outer});
    ForEachRange(die, object_.image(), [&](ObjectFile::Range code) {
      for (auto row = unit.RowAt(code.begin);
           row != unit.rows.end() && row->address < code.end; ++row) {
        if (row->address >= code.begin) row->inlined = index;
      }
    });
    return index;
  }

  LineTable& table_;
  const ObjectFile& object_;
  Dwarf* dwarf_ = nullptr;
  absl::flat_hash_map<std::string, std::string> places_;  // By path.
  // Of the unit in hand.
  Dwarf_Addr discarded_end_ = 0;
  std::map<SourceLine, bool> is_kept_from_;  // By where a function begins.
  std::vector<uint32_t> files_;
  absl::flat_hash_map<const void*, uint32_t> name_ids_;
};

LineTable::LineTable() = default;
LineTable::~LineTable() = default;

void LineTable::Add(const ObjectFile& object) {
  if (!LoadLibdw()) return;
  readers_.emplace_back(new Reader(*this, object))->ListUnits();
  std::sort(pieces_.begin(), pieces_.end(), [](auto& a, auto& b) {
    return std::pair(a.code.begin, a.unit->offset) <
           std::pair(b.code.begin, b.unit->offset);
  });
}

void LineTable::Rest() {
  for (const auto& reader : readers_) reader->Rest();
}

uint32_t LineTable::FileOf(std::string path, const ObjectFile& object) {
  const auto [entry, is_new] = file_ids_.try_emplace(path, files_.size());
  const bool is_system = is_new && IsSystemFile(path);
  if (is_new) files_.push_back({std::move(path), &object, is_system});
  return entry->second;
}

LineTable::Unit* LineTable::UnitAt(uintptr_t address) const {
  const auto next = std::partition_point(
      pieces_.begin(), pieces_.end(),
      [&](const Piece& it) { return it.code.begin <= address; });
  return next != pieces_.begin() && next[-1].code.Has(address) ? next[-1].unit
                                                               : nullptr;
}

bool LineTable::HasLinesAt(uintptr_t address) {
  Unit* const unit = UnitAt(address);
  if (unit != nullptr) unit->reader.Read(*unit);
  return unit != nullptr && !unit->rows.empty();
}

void LineTable::ForEachFrame(ObjectFile::Range code, FrameVisitor visit) {
  Unit* const unit = UnitAt(code.begin);
  if (unit == nullptr) return;
  unit->reader.Read(*unit);
  for (auto row = unit->RowAt(code.begin);
       row != unit->rows.end() && row->address < code.end; ++row)
    unit->Visit(*row, visit);
}

void LineTable::ForEachRow(absl::FunctionRef<bool(absl::string_view)> is_wanted,
                           RowVisitor visit) {
  for (const auto& unit : units_) {
    if (!unit->reader.Names(*unit, is_wanted)) continue;
    unit->reader.Read(*unit);
    for (size_t i = 1; i < unit->rows.size(); ++i) {
      const Unit::Row& row = unit->rows[i - 1];
      unit->Visit(row, [&](SourceLine line, const std::string& inlined) {
        visit({row.address, unit->rows[i].address}, line, inlined);
      });
    }
  }
}

SourceLine LineTable::UserLineAt(uintptr_t address) {
  SourceLine found;
  ForEachFrame({address, address + 1}, [&](SourceLine it, const std::string&) {
    if (found.line == 0 && !files_[it.file].is_system) found = it;
  });
  return found;
}

}  // namespace cerebro
