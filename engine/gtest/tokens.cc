#include "engine/gtest/tokens.h"

#include <cstdlib>

#include "engine/exec/sanitizer.h"

namespace cerebro::gtest {
namespace {

// Only a string has bytes; an empty one may have none.
void CopyToken(void* context, internal::Token token) {
  Value& copy = static_cast<std::vector<Value>*>(context)->emplace_back();
  copy.number = token.number;
  if (token.bytes != nullptr) copy.bytes.assign(token.bytes, token.number);
}

Value Assemble(const Type& type, const Value*& next) {
  if (type.is_number()) return {.number = next++->number};
  if (type.is_bytes()) return {.bytes = next++->bytes};
  Value value;
  const size_t count = type.is_list() ? next++->number : type.parts.size();
  for (size_t i = 0; i < count; ++i) {
    value.parts.push_back(Assemble(type.part(i), next));
  }
  return value;
}

}  // namespace

TokenRow::~TokenRow() {
  for (const internal::Token& token : tokens_) {
    if (token.bytes != nullptr) free(const_cast<char*>(token.bytes));
  }
}

void TokenRow::Add(const Type& type, const Value& value) {
  if (type.is_number()) return tokens_.push_back({value.number, nullptr});
  if (type.is_bytes()) {
    const size_t size = value.bytes.size();
    auto* block = static_cast<char*>(malloc(size));
    if (block == nullptr) abort();
    value.bytes.copy(block, size);
    CallIfLinked(__msan_unpoison, block, size);
    return tokens_.push_back({size, block});
  }
  if (type.is_list()) tokens_.push_back({value.parts.size(), nullptr});
  for (size_t i = 0; i < value.parts.size(); ++i) {
    Add(type.part(i), value.parts[i]);
  }
}

std::vector<Value> ReadExamples(const Type& type,
                                const internal::ExampleList* examples) {
  if (examples == nullptr) return {};
  std::vector<Value> values = ReadExamples(type, examples->next);
  std::vector<Value> tokens;
  examples->write({CopyToken, &tokens});
  const Value* const end = tokens.data() + tokens.size();
  for (const Value* next = tokens.data(); next != end;) {
    values.push_back(Assemble(type, next));
  }
  return values;
}

}  // namespace cerebro::gtest
