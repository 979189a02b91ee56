#ifndef CEREBRO_INTERNAL_ABI_H_
#define CEREBRO_INTERNAL_ABI_H_

// What passes between a test and libcerebro_fuzz_test.a. It is plain data, so
// the two may be built with different compilers and standard libraries. A
// change here needs a new version in the functions' names.

#include <cstddef>
#include <cstdint>

namespace cerebro::internal {

// What the library needs to know of a C++ type.
struct Shape {
  enum Kind : uint8_t {
    kBool,
    kInteger,
    kCharacter,  // An integer that is printed in quotes.
    kFloat,
    kString,
    kByteView,    // A pointer to uint8_t, and a size.
    kByteVector,  // Encoded as a string, printed as numbers.
    kVector,
    kOptional,
    kTuple,
    kCustom,  // The arguments of a Fuzzable<T>::Make().
  };
  using Getter = const Shape& (*)();

  Kind kind = kTuple;
  const char* type_signature = "";  // From SignatureOfType().

  uint8_t width = 0;  // Of a number, in bytes.
  bool is_signed = false;
  bool is_enum = false;

  // Bounds on a number's bits, or on a size. Both ends are included.
  bool is_bounded = false;
  uint64_t low = 0;
  uint64_t high = 0;

  // The only values of a number, if any are given.
  const uint64_t* choices = nullptr;
  size_t choice_count = 0;
  // For an enumeration, SignatureOfValues() of the choices. Where they are
  // guesses, only those that turn out to have a name count.
  const char* choice_signature = nullptr;
  bool choices_are_guesses = false;

  // Functions, so that a type may contain itself.
  const Getter* parts = nullptr;
  size_t part_count = 0;
};

// A value is a row of tokens: one for a number; one for a string; for a vector
// or an optional its size and then its elements; for a tuple only its parts.
struct Token {
  uint64_t number;  // The bits, zero-extended, or the size.
  const char* bytes;
};

// Takes a value's tokens, and copies their bytes at once.
struct TokenSink {
  void (*add)(void* context, Token token);
  void* context;
};

struct ExampleList {
  void (*write)(TokenSink sink);  // The examples, one after another.
  const ExampleList* next;
};

// One fuzz test. It lasts as long as the program.
struct FuzzTest {
  const char* name;        // "Suite.Name"
  const char* parameters;  // As written.
  const char* file;
  int line;
  const char* data_directory;  // Empty for the default.
  const char* dictionary;      // Empty for none.
  Shape::Getter shape;         // A tuple of the parameters.
  void (*run)(void* fixture, const Token* arguments);
  const ExampleList* examples;
  FuzzTest* next;
};

// GoogleTest, as the library uses it.
struct Framework {
  // From now on, sends failures and skips to the two functions below.
  void (*intercept_results)();
  // Runs the body once, and reports its failures but not a skip. Returns
  // whether there were none.
  bool (*run_here)(const FuzzTest* test, void* fixture, const Token* arguments);
  void (*add_failure)(const char* file, int line, const char* message);
};

extern "C" {
void cerebro_fuzz_test_v1_register(FuzzTest* test);
// Exits if --fuzz names no fuzz test.
void cerebro_fuzz_test_v1_on_program_start();
// After --fuzz, exits with the engine's code unless that is 0.
void cerebro_fuzz_test_v1_on_program_end();
void cerebro_fuzz_test_v1_run(const FuzzTest* test, void* fixture,
                              const Framework* framework);
[[noreturn]] void cerebro_fuzz_test_v1_on_failure(const char* file, int line,
                                                  const char* message);
void cerebro_fuzz_test_v1_on_skip();
}

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_ABI_H_
