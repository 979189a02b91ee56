#ifndef CEREBRO_ENGINE_SEARCH_CUSTOM_MUTANTS_H_
#define CEREBRO_ENGINE_SEARCH_CUSTOM_MUTANTS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/exec/executor.h"
#include "engine/feedback/coverage_map.h"
#include "engine/flags/options.h"
#include "engine/mutate/mutator.h"

namespace cerebro {

bool HasCustomMutator();

// The work behind LLVMFuzzerMutate.
size_t MutateForHarness(uint8_t* data, size_t size, size_t limit);

// Makes mutants with the built-in operators, or with the harness's
// LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver where it has them.
class MutantMaker {
 public:
  // All arguments must outlive the maker.
  MutantMaker(const Options& options, Random& random, EditSources& sources,
              Executor& executor, CoverageMap& coverage);
  ~MutantMaker();

  // The mutants until the next call have at most `limit` bytes, above 0.
  void BeginTurn(absl::string_view parent, size_t focus, size_t limit);

  // The result lasts until the next call.
  absl::string_view Make(absl::string_view parent) {
    const bool is_custom = has_custom_code_ && MakeCustom(parent);
    if (!is_custom)
      size_ = mutator_.Mutate(buffer_.data(), Load(parent), limit_);
    return mutant();
  }

  // The last mutant was new. Returns its edits, for the log.
  std::string Reward(bool found_edge);

  Mutator& mutator() { return mutator_; }
  size_t last_focus() const {
    return custom_label_ != nullptr ? Edit::kNoFocus : mutator_.last_focus();
  }

 private:
  absl::string_view mutant() const {
    return {reinterpret_cast<const char*>(buffer_.data()), size_};
  }
  size_t Load(absl::string_view parent) {
    return parent.copy(reinterpret_cast<char*>(buffer_.data()), limit_);
  }
  bool MakeCustom(absl::string_view parent);
  size_t CallCustom(bool crosses_over);

  const Options& options_;
  Random& random_;
  EditSources& sources_;
  Executor& executor_;
  CoverageMap& coverage_;
  Mutator mutator_;
  const bool has_custom_code_;

  std::vector<uint8_t> buffer_;
  size_t size_ = 0;
  size_t limit_ = 0;
  int64_t edits_in_a_row_ = 0;  // A custom mutator builds on its last result.
  const char* custom_label_ = nullptr;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_CUSTOM_MUTANTS_H_
