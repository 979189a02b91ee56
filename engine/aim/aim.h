#ifndef CEREBRO_ENGINE_AIM_AIM_H_
#define CEREBRO_ENGINE_AIM_AIM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/lines/code_map.h"

namespace cerebro {

// A line that has changed, or that the user has named.
struct AimedLine {
  std::string name;     // Its file as the diff has it, or else a function.
  std::string path;     // Its file as the binary has it, if it does.
  uint32_t number = 0;  // 0 for a function without lines.
  std::string text = {};
  // Where its code is, or that of a line which stands in for it. None if it is
  // not in the binary.
  std::vector<Spot> spots = {};
  std::string note = {};         // Which line that is, or why there is none.
  std::string owner = {};        // The symbol of its function.
  bool has_no_counters = false;  // It has code, of which no run can tell.
};

// What -diff, -focus and -focus_function point at in the running program. The
// same flags and files give the same aim in every process.
struct Aim {
  static constexpr size_t kMaxLines = size_t{1} << 18;

  struct Request {
    std::optional<std::string> diff;  // Its text.
    std::string focus;
    std::string focus_function;
  };

  // Logs what it has found, unless `quiet`.
  static absl::StatusOr<std::unique_ptr<Aim>> Take(const Request& request,
                                                   const BinaryModel& binary,
                                                   bool quiet);

  CodeMap map;  // Its functions are those of the model.
  std::vector<AimedLine> lines;
  // Each is the indices of neighbouring lines that have code.
  std::vector<std::vector<uint32_t>> places;
  bool is_diff = false;
  // The files with changes that no line with code stands for. They may reach
  // the fuzzer in another way.
  std::vector<std::string> unplaced;

  // Whether the diff cannot have changed the program.
  bool IsHarmless() const {
    return is_diff && places.empty() && unplaced.empty();
  }
};

// Returns the diff that -diff names. A pipe can be read only once, so a copy is
// kept for all processes that this one starts.
absl::StatusOr<std::string> ReadDiff(const std::string& path);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_AIM_H_
