#include "engine/gtest/modes/signing.h"

#include "absl/strings/str_cat.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/data/signature.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/literals.h"

namespace cerebro::gtest {
namespace {

Signature SignatureOf(const Subject& subject, const Input& input) {
  const internal::FuzzTest& test = subject.test();
  const Type& type = subject.arguments(input.version);
  return {Printable(NameOf(ExecutablePath())), Printable(NameOf(test.file)),
          test.parameters != nullptr ? test.parameters : "calls",
          Canonical(type, Decode(type, input.body())), ""};
}

}  // namespace

absl::Status Sign(Subject& subject, const std::string& path,
                  const Input& input) {
  Signature signature = SignatureOf(subject, input);
  signature.listing = Narrate(subject, input, Listing::kForFailure).text;
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(DirectoryOf(SignaturePath(path))));
  return WriteFileAtomically(SignaturePath(path), signature.Format());
}

absl::Status CheckSignature(Subject& subject, const std::string& path,
                            const Input& input) {
  CEREBRO_ASSIGN_OR_RETURN(old, ReadSignatureOf(path));
  if (old.StillHolds(SignatureOf(subject, input))) return absl::OkStatus();
  subject.Fail(absl::StrCat(
      "The parameters of ", subject.name(),
      " or their types have changed, so a saved finding no longer means what "
      "it did. It held:\n\n",
      old.listing,
      "\nKeep those values in CEREBRO_FUZZ_EXAMPLES or in a test of their own, "
      "and then:\n  rm ",
      ShellWord(path), " ", ShellWord(SignaturePath(path))));
  return absl::OkStatus();
}

}  // namespace cerebro::gtest
