#include "engine/watch/program_file.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "analyzer/binary/elf_file.h"
#include "engine/base/files.h"
#include "engine/base/stub_mark.h"
#include "engine/watch/mailbox.h"

namespace cerebro {

std::string ExecutableOf(const std::string& path) {
  constexpr size_t kHeadBytes = 1024;
  const std::string head = ReadFileStart(path, kHeadBytes).value_or("");
  return head.starts_with("#!") &&
                 absl::StrContains(head, "temporary wrapper script for")
             ? JoinPath(DirectoryOf(path), ".libs/" + NameOf(path))
             : path;
}

ProgramKind KindOfProgram(const std::string& path) {
  const ElfFile file(ExecutableOf(path).c_str());
  const auto holds = [&](const void* mark, size_t size) {
    return memmem(file.bytes().data(), file.bytes().size(), mark, size) !=
           nullptr;
  };
  if (holds(&kEngineMark, sizeof(kEngineMark))) return ProgramKind::kFuzzer;
  if (!holds(kStubMark, sizeof(kStubMark))) return ProgramKind::kOther;
  return std::ranges::count(file.segments(), PT_INTERP, &ElfW(Phdr)::p_type) > 0
             ? ProgramKind::kProgram
             : ProgramKind::kStaticProgram;
}

}  // namespace cerebro
