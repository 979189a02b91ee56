#include "engine/detect/code_roles.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/files.h"
#include "engine/base/random.h"
#include "engine/detect/symbols.h"

namespace cerebro {

CodeRoles::Role CodeRoles::Of(uintptr_t pc) {
  if (const auto known = roles_.find(pc); known != roles_.end())
    return known->second;
  const CodePlace place = CodePlace::Of(pc);
  const auto key = [&](Role role) {
    return HashOf(TrialMemory::kRole, place.offset, place.NameHash(), role);
  };
  for (const Role role : {kLibrary, kHarness, kServant}) {
    if (memory_ != nullptr && memory_->Has(key(role))) return roles_[pc] = role;
  }
  if (place.IsInLibc() || absl::StartsWith(place.name, "__cxa_") ||
      place.IsSanitizers())
    return roles_[pc] = kRuntime;
  // To read the lines may take long, which is not the target's doing.
  const Phase phase = executor_.channel().phase.exchange(Phase::kEngine);
  const Role role = roles_[pc] = Read(pc);
  executor_.channel().phase = phase;
  if (memory_ != nullptr) memory_->Mark(key(role));
  return role;
}

const Context::Frame* CodeRoles::LibraryFrame(const Context& context) {
  for (const Context::Frame& frame : context.frames) {
    if (const Role role = Of(frame.pc); role != kServant)
      return role == kLibrary ? &frame : nullptr;
  }
  return nullptr;
}

CodeRoles::Role CodeRoles::Read(uintptr_t pc) {
  if (binary_ == nullptr) own_binary_.AddNewModules();
  if ((binary_ != nullptr ? *binary_ : own_binary_).FunctionAt(pc) ==
      kNoFunction)
    return CodePlace::Of(pc).function == target_ ? kHarness : kServant;
  const std::vector<LineTable::File> files = FilesAt(pc);
  if (files.empty()) {
    return IsHarnessFunction(pc)           ? kHarness
           : CodePlace::Of(pc).IsSystems() ? kServant
                                           : kLibrary;
  }
  const auto own = std::ranges::find(files, false, &LineTable::File::is_system);
  if (own == files.end()) return kServant;
  return IsHarnessFile(own->path) ? kHarness : kLibrary;
}

std::vector<LineTable::File> CodeRoles::FilesAt(uintptr_t pc) {
  const hooks::LoadedObject object = hooks::ObjectAt(pc);
  auto [entry, is_new] = objects_.try_emplace(object.base);
  std::unique_ptr<ObjectFile>& file = entry->second;
  if (is_new) {
    file = ObjectFile::Open(FileOf(object)).value_or(nullptr);
    if (file != nullptr) lines_.Add(*file);
  }
  std::vector<LineTable::File> files;
  if (file == nullptr) return files;
  const uintptr_t at = file->image().base + (pc - object.base);
  lines_.ForEachFrame({at, at + 1}, [&](SourceLine it, const std::string&) {
    files.push_back(lines_.files()[it.file]);
  });
  return files;
}

// Several harnesses often share a file such as fuzz_common.c.
bool CodeRoles::IsHarnessFile(const std::string& path) {
  const std::string name = absl::AsciiStrToLower(NameOf(path));
  const bool may_be_helper =
      absl::StrContains(name, "fuzz") && !absl::StrContains(name, "fuzzy");
  if (const char* given = executor_.options().harness_file)
    return NameOf(path) == NameOf(given);
  const std::vector<LineTable::File> files = FilesAt(target_);
  return !files.empty() && (files.back().path == path ||
                            (may_be_helper && DirectoryOf(files.back().path) ==
                                                  DirectoryOf(path)));
}

// Only its own file can call a static function by name.
bool CodeRoles::IsHarnessFunction(uintptr_t pc) const {
  constexpr size_t kMaxBytes = size_t{64} << 10;
  const CodePlace place = CodePlace::Of(pc);
  if (const char* given = executor_.options().harness_file)
    return place.unit == NameOf(given) ||
           absl::StrContains(place.name, "_Fuzz");
  const hooks::LoadedObject object = hooks::ObjectAt(target_);
  // With no symbols either, any function beside the harness may be its own.
  if (place.function == target_ || place.name.empty())
    return object.SegmentOf(pc) != nullptr;
  if (place.unit.empty()) return false;
  bool is_of_its_unit = false;
  for (uintptr_t at = target_; at < target_ + kMaxBytes && !is_of_its_unit &&
                               IsReadable(object, at, kCallSize);
       at += sizeof(CodeUnit)) {
    const uintptr_t callee = CallTarget(at);
    if (callee == 0) continue;
    if (CodePlace::Of(at).function != target_) break;
    const CodePlace called = CodePlace::Of(callee);
    is_of_its_unit = called.function == callee && called.unit == place.unit;
  }
  return is_of_its_unit;
}

}  // namespace cerebro
