#ifndef CEREBRO_ENGINE_SEARCH_INPUT_FORMAT_H_
#define CEREBRO_ENGINE_SEARCH_INPUT_FORMAT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "engine/mutate/edit.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {

// What the engine can be told about a target that decodes its input.
class InputFormat {
 public:
  // Runs an input. The log lasts until the next run.
  using Recorder =
      absl::FunctionRef<const hooks::CompareLog&(absl::string_view input)>;

  // Returns an input that means the same, and in which every decoded value
  // appears as it is.
  virtual std::string Normalize(absl::string_view input) const = 0;

  // Returns variants of `input` that may pass one more compare, where that
  // takes knowing where a field ends.
  virtual std::vector<std::string> Propose(absl::string_view input,
                                           Recorder record) const = 0;

  // Returns the next mutant: `input` with an edit or two of its values, or new
  // values. Nothing if it is the turn of an edit of its bytes.
  virtual std::optional<std::string> Edit(absl::string_view input,
                                          EditSources& sources,
                                          Random& random) const = 0;

  // What Edit() returns may be so long, unless -max_len is given.
  virtual size_t longest() const = 0;

  // Whether the target has turned its last input down. Such an input may lead
  // the search on, but is not saved.
  virtual bool WasSkipped() const = 0;

  // More words for the dictionary.
  virtual const std::vector<std::string>& tokens() const = 0;

  // The values that `input` stands for, as lines of source code.
  virtual std::string Describe(absl::string_view input) const = 0;

 protected:
  ~InputFormat() = default;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_INPUT_FORMAT_H_
