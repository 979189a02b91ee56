#ifndef CEREBRO_ENGINE_GTEST_TOKENS_H_
#define CEREBRO_ENGINE_GTEST_TOKENS_H_

// Values on their way to and from the test's own code.

#include <vector>

#include "engine/gtest/type.h"

namespace cerebro::gtest {

// The tokens of one value. Each string is a block of exactly its size on the
// program's heap, so that a sanitizer sees a read past the end of a view.
class TokenRow {
 public:
  TokenRow(const Type& type, const Value& value) { Add(type, value); }
  ~TokenRow();
  TokenRow(const TokenRow&) = delete;
  TokenRow& operator=(const TokenRow&) = delete;

  const internal::Token* data() const { return tokens_.data(); }

 private:
  void Add(const Type& type, const Value& value);

  std::vector<internal::Token> tokens_;
};

// The values of `type` that `examples` write, in the order of the source.
std::vector<Value> ReadExamples(const Type& type,
                                const internal::ExampleList* examples);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_TOKENS_H_
