#ifndef CEREBRO_ENGINE_PROGRAM_INVOCATION_H_
#define CEREBRO_ENGINE_PROGRAM_INVOCATION_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro::program {

// The program's command line.
class Invocation {
 public:
  // `words` are as the user has typed them, with "@@" for the input.
  explicit Invocation(std::vector<std::string> words);

  // For a run in a WorkFolder.
  const std::vector<std::string>& arguments() const { return arguments_; }
  const std::string& input_name() const { return input_name_; }
  bool reads_stdin() const { return reads_stdin_; }

  // The same, with the file `path` in place of the work folder's.
  Invocation On(const std::string& path) const;
  bool has_suffix() const;

  // For a shell in the user's folder: runs the program on the file `path`, or
  // on a copy with the name that fuzzing gives it. `setting` is shell text for
  // its environment, or empty.
  std::string Command(const std::string& path, bool needs_copy,
                      absl::string_view setting) const;

 private:
  const std::vector<std::string> words_;
  std::vector<std::string> arguments_;
  std::string input_name_;
  bool reads_stdin_ = true;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_INVOCATION_H_
