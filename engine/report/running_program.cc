#include "engine/report/running_program.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analyzer/lines/names.h"
#include "engine/base/files.h"
#include "engine/report/stack_frames.h"
#include "sancov-hooks/modules.h"

namespace cerebro {

RunningProgram::RunningProgram() {
  const auto add = [this](const hooks::LoadedObject& loaded) {
    if (!loaded.found() ||
        std::any_of(objects_.begin(), objects_.end(), [&](const Object& it) {
          return it.loaded.base == loaded.base;
        }))
      return;
    objects_.push_back(
        {loaded,
         loaded.is_executable() ? ExecutablePath() : AbsolutePath(loaded.path),
         OpenOutOfTheWay(FileOf(loaded))});
  };
  add(hooks::Executable());
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    if (hooks::GetModule(i).loaded)
      add(hooks::ObjectAt(hooks::GetModule(i).address_in_object));
  }
}

RunningProgram::~RunningProgram() {
  for (const Object& object : objects_) close(object.descriptor);
}

bool RunningProgram::Object::IsReplaced() const {
  struct stat then = {};
  struct stat now = {};
  return fstat(descriptor, &then) == 0 &&
         (stat(path.c_str(), &now) != 0 || now.st_dev != then.st_dev ||
          now.st_ino != then.st_ino);
}

const ObjectFile* RunningProgram::Object::File() {
  if (file == nullptr) {
    file = ObjectFile::Open(path,
                            absl::StrCat("/proc/self/fd/", descriptor).c_str())
               .value_or(nullptr);
  }
  return file.get();
}

RunningProgram::Address RunningProgram::AddressOfPlace(
    absl::string_view place) {
  const size_t plus = place.rfind("+0x");
  uintptr_t offset = 0;
  if (plus == place.npos ||
      !absl::SimpleHexAtoi(place.substr(plus + 1), &offset))
    return {};
  const absl::string_view name =
      absl::StripSuffix(place.substr(0, plus), " (deleted)");
  for (Object& object : objects_) {
    if (name == NameOf(object.path) || (object.loaded.is_executable() &&
                                        name == program_invocation_short_name))
      return {&object, offset};
  }
  return {};
}

// TSan gives no address, but "(module+offset)" at the end.
RunningProgram::Address RunningProgram::AddressOfFrame(absl::string_view line) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(line, ' ', absl::SkipEmpty());
  if (!absl::StartsWith(line, " ") || words.size() < 2 ||
      !absl::StartsWith(words[0], "#"))
    return {};
  if (uintptr_t pc = 0;
      absl::StartsWith(words[1], "0x") && absl::SimpleHexAtoi(words[1], &pc)) {
    for (Object& object : objects_) {
      if (object.loaded.SegmentOf(pc) != nullptr)
        return {&object, pc - object.loaded.base};
    }
  }
  line = line.substr(0, line.find(" (BuildId:"));
  const size_t bracket = line.rfind(" (");
  if (bracket == line.npos) return {};
  return AddressOfPlace(Frame{"", line.substr(bracket + 1)}.ShortPlace());
}

std::vector<std::string> RunningProgram::FramesAt(Address address) {
  Object& object = *address.object;
  const std::string place =
      absl::StrFormat("(%s+%#x)", object.path, address.offset);
  const std::string function = FunctionAt(Frame{"", place}.ShortPlace());
  if (function.empty()) return {" " + place};
  if (!std::exchange(object.has_lines, true)) lines_.Add(*object.file);
  const uintptr_t at = object.file->image().base + address.offset;
  std::vector<std::string> frames;
  lines_.ForEachFrame(
      {at, at + 1}, [&](SourceLine it, const std::string& inlined) {
        frames.push_back(
            absl::StrCat("in ", inlined.empty() ? function : FullName(inlined),
                         " ", lines_.files()[it.file].path, ":", it.line));
      });
  if (frames.empty()) return {absl::StrCat("in ", function, " ", place)};
  return frames;
}

std::string RunningProgram::Resymbolize(absl::string_view report) {
  if (std::none_of(objects_.begin(), objects_.end(),
                   [](const Object& it) { return it.IsReplaced(); }))
    return std::string(report);
  std::string text;
  int number = 0;
  Address last;
  absl::string_view first_there;
  for (absl::string_view line : absl::StrSplit(report, '\n')) {
    const Address address = AddressOfFrame(line);
    const Address before = std::exchange(last, address);
    if (address.object == nullptr) {
      // Its function and line are the other file's too.
      if (absl::StartsWith(line, "SUMMARY: "))
        line = line.substr(0, std::min(line.find(" /"), line.find(" (")));
      const bool is_frame = absl::StartsWith(line, "    #");
      if (is_frame)
        line.remove_prefix(std::min(line.find(' ', 4), line.size()));
      absl::StrAppend(&text, is_frame ? absl::StrCat("    #", number) : "",
                      line, "\n");
      number = is_frame ? number + 1 : 0;
      continue;
    }
    // An inlined call repeats the address, and a recursion the whole frame.
    line.remove_prefix(line.find(' ', line.find('#')));
    if (before.object == address.object && before.offset == address.offset &&
        line != first_there)
      continue;
    first_there = line;
    for (const std::string& frame : FramesAt(address)) {
      absl::StrAppendFormat(&text, "    #%d %#x %s\n", number++,
                            address.object->loaded.base + address.offset,
                            frame);
    }
  }
  text.pop_back();
  return text;
}

std::string RunningProgram::FunctionAt(absl::string_view place) {
  const auto [object, offset] = AddressOfPlace(place);
  const ObjectFile* file = object != nullptr ? object->File() : nullptr;
  const SymbolTable::Symbol* symbol =
      file != nullptr ? file->symbols().Find(file->image().base + offset)
                      : nullptr;
  return symbol != nullptr ? FullName(std::string(symbol->name)) : "";
}

bool RunningProgram::Mentions(absl::string_view name) {
  const std::string plain =
      absl::StrCat(absl::string_view("", 1), name, absl::string_view("", 1));
  const std::string mangled = absl::StrCat(name.size(), name);
  return std::any_of(objects_.begin(), objects_.end(), [&](Object& it) {
    return it.File() != nullptr &&
           (absl::StrContains(it.file->bytes(), plain) ||
            absl::StrContains(it.file->bytes(), mangled));
  });
}

}  // namespace cerebro
