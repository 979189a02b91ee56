#ifndef CEREBRO_ENGINE_GTEST_VALUES_LITERALS_H_
#define CEREBRO_ENGINE_GTEST_VALUES_LITERALS_H_

#include "engine/gtest/values/phrase.h"
#include "engine/gtest/values/remarks.h"

namespace cerebro::gtest {

// Spells values as C++.
class Speller {
 public:
  struct Options {
    const Remarks* remarks = nullptr;
    bool has_designators = false;  // Or fields are named in comments.
    bool has_comments = true;      // From the user's printers.
  };

  explicit Speller(const Options& options) : options_(options) {}

  // What initialises a variable of `type` to exactly `value`.
  Phrase Literal(const Type& type, const Value& value);
  // The same, for where bare braces or std::nullopt could mean something else.
  Phrase Typed(const Type& type, const Value& value);

  // Whether all that was spelled compiles. A class that a domain has made may
  // have no spelling.
  bool is_exact() const { return is_exact_; }

  const Remark* RemarkOn(const Value& value) const;

 private:
  enum Need { kAny, kTyped, kExact };

  Phrase Spell(const Type& type, const Value& value, Need need);
  Phrase SpellOwn(const Type& type, const Value& value, Need need);
  Phrase Parts(std::string open, const Type& type, const Value& value,
               Need need, const char* close);
  Phrase List(const Type& type, const Value& value);
  Phrase Holder(const Type& type, const Value& value, Need need);
  Phrase Struct(const Type& type, const Value& value);
  Phrase Variant(const Type& type, const Value& value, Need need);
  Phrase Made(const Type& type, const Value& value);

  const Options options_;
  bool is_exact_ = true;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_LITERALS_H_
