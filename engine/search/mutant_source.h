#ifndef CEREBRO_ENGINE_SEARCH_MUTANT_SOURCE_H_
#define CEREBRO_ENGINE_SEARCH_MUTANT_SOURCE_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/exec/executor.h"
#include "engine/flags/options.h"
#include "engine/mutate/edit.h"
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

// Where random mutants come from.
class MutantSource {
 public:
  // What a source works with. All must outlive it.
  struct Context {
    const Options& options;
    Random& random;
    EditSources& sources;
    Executor& executor;
    CoverageMap& coverage;
    const InputFormat* format;  // Null unless the target decodes its input.
  };

  virtual ~MutantSource() = default;

  // The mutants until the next call have at most `limit` bytes, above 0.
  virtual void BeginTurn(absl::string_view parent, size_t focus,
                         size_t limit) = 0;
  // The result lasts until the next call.
  virtual Mutant Make(absl::string_view parent) = 0;
  // The last mutant was new. Returns its edits, for the log.
  virtual std::string Reward(bool found_edge) = 0;

  // False if only this source can keep an input valid.
  virtual bool allows_byte_edits() const = 0;
  virtual const InputFormat* format() const = 0;
};

// The built-in operators, or the harness's LLVMFuzzerCustomMutator and
// LLVMFuzzerCustomCrossOver where it has them.
std::unique_ptr<MutantSource> MakeMutantSource(
    const MutantSource::Context& context);

// For those that make no mutants themselves.
bool HasCustomMutator();

// The work behind LLVMFuzzerMutate.
size_t MutateForHarness(uint8_t* data, size_t size, size_t limit);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_MUTANT_SOURCE_H_
