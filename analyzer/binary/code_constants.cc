#include "analyzer/binary/code_constants.h"

#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {
namespace {

// A constant belongs to a compare that comes within so many instructions.
constexpr size_t kReach = 12;
constexpr size_t kMaxFloats = 16;
constexpr double kLargestLikely = 1e27;

// Not by memcpy, which a sanitizer would check against the variable's size.
std::string ConstantAt(const hooks::LoadedObject& object,
                       const Operand& source) {
  std::string bytes;
  if (source.is_fixed_address() &&
      IsReadOnly(object, source.value, source.size)) {
    for (size_t i = 0; i < source.size; ++i)
      bytes.push_back(ReadAt<char>(source.value + i));
  }
  return bytes;
}

bool IsNear(absl::Span<const Instruction> code, size_t at,
            Instruction::Kind kind) {
  const absl::Span<const Instruction> next = code.subspan(at, kReach);
  return std::any_of(next.begin(), next.end(),
                     [kind](const Instruction& it) { return it.kind == kind; });
}

// Masks and fills are not worth a token.
bool IsVaried(std::string bytes) {
  std::sort(bytes.begin(), bytes.end());
  return std::unique(bytes.begin(), bytes.end()) - bytes.begin() > 3;
}

// Empty unless there is text of such units there, with a zero behind it.
template <typename Unit>
std::string LiteralAt(const hooks::LoadedObject& object, uintptr_t address) {
  constexpr size_t kMaxUnits = 256;
  std::basic_string<Unit> units;
  for (; units.size() < kMaxUnits && address % sizeof(Unit) == 0 &&
         IsReadOnly(object, address, sizeof(Unit));
       address += sizeof(Unit)) {
    const auto unit = ReadAt<Unit>(address);
    if (unit != 0) {
      units += unit;
      continue;
    }
    std::string text;
    const auto out = std::back_inserter(text);
    if constexpr (sizeof(Unit) == sizeof(char)) {
      text = units;
    } else if constexpr (sizeof(Unit) == sizeof(char16_t)) {
      // The library would read past half a pair at the end.
      if (!units.empty() && utf8::internal::is_lead_surrogate(units.back()))
        break;
      utf8::unchecked::utf16to8(units.begin(), units.end(), out);
    } else {
      utf8::unchecked::utf32to8(units.begin(), units.end(), out);
    }
    if (units.size() > 1 && utf8::is_valid(text.begin(), text.end()))
      return text;
    break;
  }
  return "";
}

template <typename Float, typename Bits>
void AddFloats(std::vector<Float> values, std::vector<std::string>& tokens) {
  std::erase_if(values, [](Float it) { return !std::isnormal(it); });
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  values.resize(std::min(values.size(), kMaxFloats));
  for (size_t i = 0; i < values.size(); ++i) {
    // Two may bound a range; one alone may be a limit from either side.
    const Bits bits = std::bit_cast<Bits>(values[i]);
    const Float between = i > 0 ? values[i - 1] / 2 + values[i] / 2
                                : std::bit_cast<Float>(bits - 1);
    for (const Float value : {values[i], between}) {
      std::string bytes = BytesOf(value);
      tokens.push_back(bytes);
      tokens.emplace_back(bytes.rbegin(), bytes.rend());
      tokens.push_back(
          absl::StrFormat("%.*g", sizeof(Float) == 4 ? 6 : 15, value));
    }
  }
}

// By base register and displacement.
using Bytes = std::map<std::pair<int, int64_t>, char>;

// Empties `bytes`, and adds to `runs` each row of neighbours that are wanted.
void TakeRuns(Bytes& bytes, bool (*is_wanted)(unsigned char),
              std::vector<std::string>& runs) {
  constexpr size_t kMinLength = 3;
  std::string run;
  for (auto it = bytes.begin(); it != bytes.end();) {
    const auto [place, byte] = *it++;
    if (is_wanted(byte)) run.push_back(byte);
    if (is_wanted(byte) && it != bytes.end() &&
        it->first == std::pair(place.first, place.second + 1))
      continue;
    if (run.size() >= kMinLength) runs.push_back(run);
    run.clear();
  }
  bytes.clear();
}

// A short memcmp() that is expanded after instrumentation, as in Rust, compares
// memory with immediates and calls nothing in between.
void AddExpandedCompares(absl::Span<const Instruction> code,
                         std::vector<std::string>& tokens) {
  std::vector<std::string> runs;
  Bytes compared;
  std::map<int, Operand> moved;  // By register.
  const auto source = [&](const Operand& operand) {
    return operand.kind == Operand::kRegister ? moved[operand.base] : operand;
  };
  for (const Instruction& instruction : code) {
    const auto& [to, from] = instruction.operands;
    if (instruction.kind == Instruction::kCompareIntegers) {
      Operand memory = source(to);
      Operand number = source(from);
      if (number.kind == Operand::kMemory) std::swap(memory, number);
      if (memory.kind != Operand::kMemory || memory.base < 0 ||
          number.kind != Operand::kImmediate)
        continue;
      for (size_t i = 0; i < std::min<size_t>(memory.size, 8); ++i)
        compared[{memory.base, memory.value + i}] = number.value >> 8 * i;
    } else if (instruction.kind >= Instruction::kCall) {
      TakeRuns(
          compared, [](unsigned char) { return true; }, runs);
      if (instruction.kind != Instruction::kBranch) moved.clear();
    } else if (to.kind == Operand::kRegister && to.base >= 0) {
      moved[to.base] =
          instruction.kind == Instruction::kMove ? from : Operand();
    }
  }
  for (std::string& run : runs) {
    if (IsVaried(run) ||
        std::all_of(run.begin(), run.end(), absl::ascii_isgraph))
      tokens.push_back(std::move(run));
  }
}

}  // namespace

std::vector<std::string> HooklessConstants(const hooks::LoadedObject& object,
                                           absl::Span<const Instruction> code) {
  std::vector<std::string> tokens;
  std::vector<float> floats;
  std::vector<double> doubles;
  std::string half;  // Of what may be 128 bits.
  size_t half_at = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    const Operand& source = code[i].operands[1];
    const Instruction::Kind kind = code[i].kind;
    if (source.kind == Operand::kImmediate && source.size == sizeof(uint64_t) &&
        kind == Instruction::kMove && IsVaried(BytesOf(source.value)) &&
        IsNear(code, i, Instruction::kCompareIntegers)) {
      const std::string bytes = BytesOf(source.value);
      if (!half.empty() && half != bytes && i - half_at <= kReach)
        tokens.insert(tokens.end(), {half + bytes, bytes + half});
      half = bytes;
      half_at = i;
    }
    const std::string bytes =
        kind == Instruction::kMoveFloat && source.kind == Operand::kImmediate
            ? BytesOf(source.value).substr(0, source.size)
            : ConstantAt(object, source);
    if (bytes.empty()) continue;
    if ((kind == Instruction::kCompareFloats ||
         kind == Instruction::kMoveFloat) &&
        IsNear(code, i, Instruction::kCompareFloats)) {
      const auto at = reinterpret_cast<uintptr_t>(bytes.data());
      if (bytes.size() == sizeof(float)) floats.push_back(ReadAt<float>(at));
      if (bytes.size() == sizeof(double)) doubles.push_back(ReadAt<double>(at));
    } else if (bytes.size() >= 16 && IsVaried(bytes) &&
               IsNear(code, i, Instruction::kCompareVectors)) {
      // A longer constant is compared in pieces, which need not lie in order.
      if (!tokens.empty() && tokens.back().size() == bytes.size())
        tokens.insert(tokens.end(),
                      {tokens.back() + bytes, bytes + tokens.back()});
      tokens.emplace_back(bytes.rbegin(), bytes.rend());
      tokens.push_back(bytes);
    }
  }
  AddExpandedCompares(code, tokens);
  // A float is often widened before the compare.
  floats.insert(floats.end(), doubles.begin(), doubles.end());
  AddFloats<float, uint32_t>(floats, tokens);
  AddFloats<double, uint64_t>(doubles, tokens);
  return tokens;
}

std::vector<double> FloatConstants(const hooks::LoadedObject& object,
                                   absl::Span<const Instruction> code) {
  std::vector<double> values;
  for (const Instruction& instruction : code) {
    const Operand& source = instruction.operands[1];
    // Other data would mostly be far smaller or larger as a number.
    const bool is_sure =
        instruction.kind == Instruction::kMoveFloat ||
        instruction.kind == Instruction::kCompareFloats ||
        (source.kind == Operand::kImmediate && source.size == sizeof(double));
    const auto add = [&](double value) {
      if (std::isnormal(value) &&
          (is_sure || (std::abs(value) < kLargestLikely &&
                       std::abs(value) > 1 / kLargestLikely)))
        values.push_back(value);
    };
    if (source.kind == Operand::kImmediate &&
        (instruction.kind == Instruction::kMove ||
         instruction.kind == Instruction::kMoveFloat)) {
      add(source.size == sizeof(double)
              ? std::bit_cast<double>(source.value)
              : std::bit_cast<float>(static_cast<uint32_t>(source.value)));
    } else if (source.is_fixed_address() &&
               IsReadOnly(object, source.value, sizeof(double))) {
      const bool is_address = instruction.kind == Instruction::kLoadAddress;
      if (is_address || source.size == sizeof(float))
        add(ReadAt<float>(source.value));
      if (is_address || source.size >= sizeof(double))
        add(ReadAt<double>(source.value));
    }
  }
  return values;
}

std::vector<std::string> WholeLiterals(const hooks::LoadedObject& object,
                                       absl::Span<const Instruction> code) {
  std::vector<std::string> texts;
  for (const Instruction& instruction : code) {
    const uintptr_t address = instruction.operands[1].value;
    if (instruction.kind > Instruction::kLoadAddress ||
        !IsReadOnly(object, address, 1))
      continue;
    std::string text = LiteralAt<char>(object, address);
    if (text.empty()) text = LiteralAt<char16_t>(object, address);
    if (text.empty()) text = LiteralAt<char32_t>(object, address);
    if (!text.empty()) texts.push_back(std::move(text));
  }
  return texts;
}

std::vector<std::string> InlinedStrings(const hooks::LoadedObject& object,
                                        absl::Span<const Instruction> code) {
  std::vector<std::string> strings;
  Bytes stored;
  const auto flush = [&] { TakeRuns(stored, absl::ascii_isprint, strings); };
  std::map<std::pair<int, int>, std::string> registers;  // By kind and number.
  for (const Instruction& instruction : code) {
    const auto& [to, from] = instruction.operands;
    if (instruction.kind == Instruction::kCall) flush();
    if (instruction.kind != Instruction::kMove) continue;
    const std::string bytes =
        from.kind == Operand::kImmediate ? BytesOf(from.value)
        : from.kind == Operand::kMemory  ? ConstantAt(object, from)
                                         : registers[{from.kind, from.base}];
    if (to.kind != Operand::kMemory) {
      if (to.base >= 0) registers[{to.kind, to.base}] = bytes;
      continue;
    }
    // A base that is used again points to another string by now.
    if (!bytes.empty() && to.value == 0 && stored.contains({to.base, 0}))
      flush();
    for (size_t i = 0; i < std::min<size_t>(to.size, bytes.size()); ++i)
      stored[{to.base, to.value + i}] = bytes[i];
  }
  flush();
  return strings;
}

}  // namespace cerebro
