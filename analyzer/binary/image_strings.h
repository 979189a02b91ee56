#ifndef CEREBRO_ANALYZER_BINARY_IMAGE_STRINGS_H_
#define CEREBRO_ANALYZER_BINARY_IMAGE_STRINGS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "analyzer/model/program_model.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// Finds the text constants that functions of the running program use. Going
// by the code leaves out the strings of the engine and the sanitizers.
class ImageStrings {
 public:
  // Returns the strings that `function` refers to, directly, through a table
  // of pointers or as the first of a row, and that no earlier call has
  // returned.
  std::vector<std::string> NewStringsOf(const ProgramFunction& function);

 private:
  bool Collect(const hooks::LoadedObject& object, uintptr_t address,
               std::vector<std::string>& strings);
  void CollectPool(const hooks::LoadedObject& object, uintptr_t address,
                   std::vector<std::string>& strings);
  void CollectTable(const hooks::LoadedObject& object, uintptr_t address,
                    int depth, std::vector<std::string>& strings);

  // What has been read, by address.
  absl::flat_hash_set<uintptr_t> strings_;
  absl::flat_hash_set<uintptr_t> pools_;
  absl::flat_hash_set<uintptr_t> table_words_;
};

// Whether `address` lies in a part of the program that is never written.
bool IsInReadOnlyImage(uintptr_t address);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_IMAGE_STRINGS_H_
