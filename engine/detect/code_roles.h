#ifndef CEREBRO_ENGINE_DETECT_CODE_ROLES_H_
#define CEREBRO_ENGINE_DETECT_CODE_ROLES_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/lines/line_table.h"
#include "engine/detect/contexts.h"
#include "engine/detect/trial_memory.h"
#include "engine/exec/executor.h"

namespace cerebro {

// Tells the harness's code from the library's: by the source file of its line,
// or without lines by its symbol.
class CodeRoles {
 public:
  enum Role : uint8_t {
    kLibrary,
    kHarness,
    kRuntime,  // Of libc or a sanitizer.
    kServant,  // It acts for its caller: the C++ library, or uninstrumented.
  };

  explicit CodeRoles(Executor& executor)
      : executor_(executor),
        target_(reinterpret_cast<uintptr_t>(executor.target())) {}

  // Saves it the time of making a model, and of what other workers have done.
  void Share(const BinaryModel& binary, TrialMemory& memory) {
    binary_ = &binary;
    memory_ = &memory;
  }

  Role Of(uintptr_t pc);
  // The frame that has asked for the call, if that is the library's.
  const Context::Frame* LibraryFrame(const Context& context);

 private:
  Role Read(uintptr_t pc);
  // The source files of the calls that are inlined at `pc`, innermost first.
  std::vector<LineTable::File> FilesAt(uintptr_t pc);
  bool IsHarnessFile(const std::string& path);
  bool IsHarnessFunction(uintptr_t pc) const;

  Executor& executor_;
  const uintptr_t target_;
  const BinaryModel* binary_ = nullptr;
  TrialMemory* memory_ = nullptr;
  BinaryModel own_binary_;
  std::map<uintptr_t, std::unique_ptr<ObjectFile>> objects_;  // By base.
  LineTable lines_;
  absl::flat_hash_map<uintptr_t, Role> roles_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_CODE_ROLES_H_
