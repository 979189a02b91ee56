#ifndef CEREBRO_ENGINE_GTEST_DATA_SIGNATURE_H_
#define CEREBRO_ENGINE_GTEST_DATA_SIGNATURE_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro::gtest {

// What a finding was saved for. An input holds no types, so this is what tells
// that its test has changed. docs/fuzz-test-data.md has the format.
struct Signature {
  std::string program;  // These two are names, with no folder.
  std::string source;
  std::string parameters;  // As written.
  std::string values;      // Canonical().
  std::string listing;     // For people.

  bool operator==(const Signature&) const = default;

  std::string Format() const;
  static absl::StatusOr<Signature> Parse(absl::string_view content);

  // Whether an input that had this signature means the same with `now`.
  bool StillHolds(const Signature& now) const;
};

// Where the signature of the finding at `path` is, or would be.
std::string SignaturePath(const std::string& path);
// Not found if it has none.
absl::StatusOr<Signature> ReadSignatureOf(const std::string& path);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_DATA_SIGNATURE_H_
