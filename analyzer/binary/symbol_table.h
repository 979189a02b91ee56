#ifndef CEREBRO_ANALYZER_BINARY_SYMBOL_TABLE_H_
#define CEREBRO_ANALYZER_BINARY_SYMBOL_TABLE_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "analyzer/binary/elf_file.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// The functions that a loaded object's file names, and where its unwind table
// says that functions begin. A stripped file has only the latter.
class SymbolTable {
 public:
  struct Symbol {
    uintptr_t address;
    uint32_t size;
    absl::string_view name;  // Empty if only the unwind table knows it.
    absl::string_view file;  // The translation unit, for a local symbol.
  };

  // A file that is missing or damaged gives no names.
  explicit SymbolTable(const hooks::LoadedObject& object);

  // One for each address, in rising order. Names live as long as the table.
  const std::vector<Symbol>& functions() const { return functions_; }

  // Returns the function whose code holds `address`, or null.
  const Symbol* Find(uintptr_t address) const;

 private:
  void ReadNames(const hooks::LoadedObject& object);
  void ReadUnwindTable(const hooks::LoadedObject& object);

  const ElfFile file_;
  std::vector<Symbol> functions_;
};

// Whether a sanitizer's failed check calls the function of this name.
bool NamesSanitizerReport(absl::string_view symbol);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_SYMBOL_TABLE_H_
