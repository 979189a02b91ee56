#include "engine/gtest/modes/saved_files.h"

#include "absl/strings/str_cat.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/data/signature.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/values/canonical.h"
#include "engine/gtest/values/encoding.h"
#include "engine/process/channel.h"

namespace cerebro::gtest {
namespace {

Signature SignatureOf(const Subject& subject, const Input& input) {
  const internal::FuzzTest& test = subject.test();
  return {Printable(NameOf(ExecutablePath())), Printable(NameOf(test.file)),
          test.parameters != nullptr ? test.parameters : "calls",
          Canonical(subject.arguments(), subject.Decode(input)), ""};
}

bool IsSequence(const Subject& subject) {
  return subject.test().parameters == nullptr;
}

}  // namespace

absl::StatusOr<Input> OpenFile(const Subject& subject,
                               const std::string& path) {
  CEREBRO_ASSIGN_OR_RETURN(content, ReadFile(path, kMaxInputSize));
  Input input = {subject.versions().Open(VersionAt(path), std::move(content))};
  if (!IsSequence(subject)) return input;
  const absl::StatusOr<Signature> old = ReadSignatureOf(AbsolutePath(path));
  if (!old.ok() || old->values == SignatureOf(subject, input).values)
    return input;
  if (const auto calls = ParseCalls(subject.arguments(), old->values))
    input.bytes = absl::StrCat(Encode(subject.arguments(), *calls),
                               TrailerOf(input.bytes));
  return input;
}

absl::Status TranslateFiles(Subject& subject,
                            const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (KindOfPath(path) == PathKind::kMissing ||
        (!IsSequence(subject) && subject.versions().IsCurrent(VersionAt(path))))
      continue;
    FileListing listing = {{{path, 0}}, {}};
    if (KindOfPath(path) == PathKind::kDirectory) {
      CEREBRO_ASSIGN_OR_RETURN(inside, ListFiles(path));
      listing = std::move(inside);
    }
    for (const FileEntry& file : listing.files) {
      CEREBRO_ASSIGN_OR_RETURN(content, ReadFile(file.path, kMaxInputSize));
      CEREBRO_ASSIGN_OR_RETURN(input, OpenFile(subject, file.path));
      if (input.bytes != content)
        subject.Translate(std::string(BodyOf(content)),
                          std::string(input.body()));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> SaveFinding(Subject& subject,
                                        const SavedInputs& saved,
                                        const std::string& kind,
                                        const Input& input) {
  // It may have come from a file of an earlier version.
  const Input own =
      subject.Decode(input) == Decode(subject.arguments(), input.body())
          ? input
          : Input{
                absl::StrCat(Encode(subject.arguments(), subject.Decode(input)),
                             TrailerOf(input.bytes))};
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(saved.findings()));
  CEREBRO_ASSIGN_OR_RETURN(path,
                           SaveInput(saved.findings(), kind + "-", own.bytes));
  CEREBRO_RETURN_IF_ERROR(Sign(subject, path, own));
  return path;
}

std::string NoteOfSaving(const std::string& path) {
  return absl::StrCat("Saved in ", Printable(path),
                      "\nEvery ordinary run of the test replays it.");
}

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
  if (old.StillHolds(SignatureOf(subject, input)) ||
      (IsSequence(subject) &&
       ParseCalls(subject.arguments(), old.values) == subject.Decode(input)))
    return absl::OkStatus();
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
