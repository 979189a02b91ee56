#ifndef CEREBRO_ENGINE_SEARCH_MUTANT_SOURCE_H_
#define CEREBRO_ENGINE_SEARCH_MUTANT_SOURCE_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/exec/executor.h"
#include "engine/flags/options.h"
#include "engine/mutate/mutator.h"
#include "engine/search/input_format.h"

namespace cerebro {

struct Mutant {
  absl::string_view bytes;
  size_t focus;  // Where it differs from its parent, or Edit::kNoFocus.
  // These two are for Layout::Follow().
  absl::Span<const Shift> shifts = {};
  uint32_t least_growing = 0;
  bool is_random = false;  // No stage will compare its run with another.
};

// Makes random mutants: with the operators of mutate/, with the harness's own
// mutator and cross-over where it has them, and for a target with an
// InputFormat, by editing its values.
class MutantSource {
 public:
  // All must outlive it. `format` may be null.
  MutantSource(const Options& options, Random& random, EditSources& sources,
               Executor& executor, CoverageMap& coverage,
               const InputFormat* format);
  ~MutantSource();

  // The mutants until the next call have at most `limit` bytes, above 0, unless
  // the format asks for more.
  void BeginTurn(absl::string_view parent, size_t focus, size_t limit);
  // The result lasts until the next call.
  Mutant Make(absl::string_view parent) {
    label_ = nullptr;
    if (has_others_ && MakeOtherwise(parent)) return {bytes(), Edit::kNoFocus};
    size_ = mutator_.Mutate(buffer_.data(), Load(parent), limit_);
    return {bytes(), mutator_.last_focus(), mutator_.last_shifts()};
  }
  // The last mutant was new. Returns its edits, for the log.
  std::string Reward(bool found_edge);
  // False if only this source can keep an input valid.
  bool allows_byte_edits() const;
  const InputFormat* format() const { return format_; }

 private:
  absl::string_view bytes() const {
    return {reinterpret_cast<const char*>(buffer_.data()), size_};
  }
  size_t Load(absl::string_view parent) {
    return parent.copy(reinterpret_cast<char*>(buffer_.data()), limit_);
  }
  bool MakeOtherwise(absl::string_view parent);
  size_t CallHarness(bool crosses_over);

  const Options& options_;
  Random& random_;
  EditSources& sources_;
  Executor& executor_;
  CoverageMap& coverage_;
  const InputFormat* const format_;
  const bool has_others_;  // Than the built-in operators.
  Mutator mutator_;
  std::vector<uint8_t> buffer_;
  size_t size_ = 0;
  size_t limit_ = 0;
  int64_t edits_in_a_row_ = 0;   // A custom mutator builds on its last result.
  const char* label_ = nullptr;  // Null if the last mutant is a built-in one.
};

// For those that make no mutants themselves.
bool HasCustomMutator();

// The work behind LLVMFuzzerMutate.
size_t MutateForHarness(uint8_t* data, size_t size, size_t limit);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_MUTANT_SOURCE_H_
