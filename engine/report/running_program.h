#ifndef CEREBRO_ENGINE_REPORT_RUNNING_PROGRAM_H_
#define CEREBRO_ENGINE_REPORT_RUNNING_PROGRAM_H_

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "analyzer/lines/line_table.h"
#include "analyzer/lines/object_file.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// The files of the executable and of its instrumented libraries, as they were
// when this was made. A sanitizer reads them by their paths, where a rebuild
// may have put others.
class RunningProgram {
 public:
  RunningProgram();
  ~RunningProgram();

  // Names the frames of `report` anew, if one of the files has been replaced.
  // Their addresses must be those of this process.
  std::string Resymbolize(absl::string_view report);

  // The function at a place such as "fuzzer+0x1f"; empty if it is not known.
  std::string FunctionAt(absl::string_view place);

  // Whether a symbol or the debug information has this unqualified name.
  bool Mentions(absl::string_view name);

 private:
  struct Object {
    hooks::LoadedObject loaded;
    std::string path;
    int descriptor;
    std::unique_ptr<ObjectFile> file = nullptr;
    bool has_lines = false;  // In `lines_`.

    bool IsReplaced() const;
    const ObjectFile* File();  // Null if it cannot be read.
  };
  struct Address {
    Object* object = nullptr;
    uintptr_t offset = 0;
  };

  Address AddressOfPlace(absl::string_view place);
  Address AddressOfFrame(absl::string_view line);
  // The text behind the address of each frame there, the innermost first.
  std::vector<std::string> FramesAt(Address address);

  std::vector<Object> objects_;
  LineTable lines_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_RUNNING_PROGRAM_H_
