#ifndef CEREBRO_INTERNAL_ABI_H_
#define CEREBRO_INTERNAL_ABI_H_

// What passes between a test and libcerebro_fuzz_test.a. It is plain data, so
// the two may be built with different compilers and standard libraries. A
// change here needs a new version in the functions' names.

#include <cstddef>
#include <cstdint>

// Keeps a function's branches and compares from counting as the test's.
#if defined(__clang__)
#define CEREBRO_INTERNAL_UNTRACED __attribute__((no_sanitize("coverage")))
#elif __has_attribute(no_sanitize_coverage)
#define CEREBRO_INTERNAL_UNTRACED __attribute__((no_sanitize_coverage))
#else
#define CEREBRO_INTERNAL_UNTRACED
#endif

namespace cerebro::internal {

struct Text {
  const char* data;
  size_t size;
};

// A value on its way from the test, which the library holds.
struct Draft;
using Writer = void (*)(const void* value, Draft* parent);

// The number of a choice's draft that has a part for each alternative. The
// first that is within its bounds counts.
inline constexpr uint64_t kAnyAlternative = ~uint64_t{0};

// The seeds of a domain, or the words of its dictionary.
struct Suggestions {
  Writer write;  // Adds each to `parent`.
  const void* context;
  bool are_words;
  const Suggestions* next;
};

// What the library needs to know of a type or a domain.
struct Shape {
  // How values are encoded and searched.
  enum Kind : uint8_t {
    kBool,
    kInteger,
    kFloat,
    kText,
    kList,  // Of its one part.
    kTuple,
    kChoice,  // One of its parts.
  };
  // How they are written in C++.
  enum Style : uint8_t {
    kPlain,  // A number, a string, a std::vector, a pair or a tuple.
    kCharacter,
    kEnum,
    kByteView,    // A pointer to uint8_t, and a size.
    kByteVector,  // Text that is printed as numbers.
    kOptional,
    kCustom,  // The arguments of a Fuzzable<T>::Make().
    // Only the styles above keep to one line under --fuzz=TEST FILE.
    kCString,  // It has no zero byte, and one behind it.
    kUnicode,  // Of `width` bytes a unit, with `label` before the quote.
    kUniquePointer,
    kSharedPointer,
    kContainer,
    kMap,
    kAdapter,  // A container with no constructor from braces.
    kArray,
    kCArray,
    kStruct,
    kConstructed,  // The arguments of a constructor.
    kVariant,
    kTransparent,  // As its one or chosen part.
    kMade,         // The test's code makes a value of it, and tells which.
    kPool,         // What the test's code draws a value from.
    kCall,         // The arguments of the function `label`.
    kCalls,        // A list of those.
    kOpaque,       // A type that cannot be taken apart.
  };
  using Getter = const Shape& (*)();

  Kind kind = kTuple;
  Style style = kPlain;
  const char* type_signature = "";  // From SignatureOfType().
  // A function with debug information, which takes a pointer to the type.
  void (*marker)() = nullptr;
  const char* label = "";
  const char* problem = nullptr;  // Why it cannot be used.

  bool is_move_only = false;
  bool has_printer = false;  // Such as PrintTo().
  bool is_filtered = false;  // The test may turn a value down.
  bool is_copied = false;    // The test's code keeps no pointer to this text.
  bool is_unique = false;    // Equal elements of this list, or keys, are one.

  uint8_t width = 0;  // Of a number or of a choice's tag, in bytes.
  bool is_signed = false;
  bool is_nonzero = false;
  bool is_empty = false;  // It has no value at all.

  // Bounds on a number's bits, or on a size. Both ends are included.
  bool is_bounded = false;
  uint64_t low = 0;
  uint64_t high = 0;

  // The only values of a number, or the tags of a choice, if any are given.
  const uint64_t* choices = nullptr;
  size_t choice_count = 0;
  // For an enumeration, SignatureOfValues() of the choices. Where they are
  // guesses, only those that turn out to have a name count.
  const char* choice_signature = nullptr;
  bool choices_are_guesses = false;
  bool choices_combine = false;  // They are flags.

  // Text is any bytes, unless one of these is given.
  Text pattern = {};   // A regular expression.
  Text alphabet = {};  // Its characters.
  const Text* words = nullptr;
  size_t word_count = 0;

  const Suggestions* suggestions = nullptr;

  // One of the three. Functions let a type contain itself. A late part is the
  // only one, and is not asked for before the test begins.
  const Getter* getters = nullptr;
  const Shape* const* parts = nullptr;
  const Shape& (*late_part)(const void* context) = nullptr;
  const void* late_context = nullptr;
  size_t part_count = 0;
};

// A value on its way to the test. It lasts until the input's run ends.
struct Node {
  uint64_t number;  // The bits, zero-extended, or the index of a choice.
  size_t size;      // Of the text in its units, or else of `parts`.
  const char* text;
  const Node* parts;
  void* origin;  // The library's.
};

// How a test's arguments are made and passed to its body.
struct Arguments {
  const Shape* shape;  // A tuple.
  const void* context;
  void (*run)(const void* context, void* fixture, const Node& values);
};

// The examples of one macro.
struct ExampleList {
  // Adds one tuple to `parent` for each. `context` is that of the Arguments.
  // `fixture` is null unless this process has one.
  void (*write)(const void* context, void* fixture, Draft* parent);
  // Passes one to the body as it is.
  void (*run)(const void* context, void* fixture, size_t index);
  const ExampleList* next;
};

// One fuzz test. It lasts as long as the program.
struct FuzzTest {
  enum Lifetime : uint8_t { kNoFixture, kShared, kFresh };

  const char* suite;
  const char* name;
  // As written; empty if that is not known, and null for a call sequence.
  const char* parameters;
  const char* file;
  int line;
  const char* data_directory;  // Empty for the default.
  const char* dictionary;      // Empty for none.
  long standard;               // __cplusplus
  Lifetime lifetime;
  void* (*set_up)() = nullptr;
  void (*tear_down)(void* fixture) = nullptr;  // Also destroys it.
  void (*tear_down_suite)() = nullptr;         // May be null.
  // Called once, when the test begins.
  Arguments (*prepare)(const FuzzTest& test) = nullptr;
  const ExampleList* examples = nullptr;
  bool is_of_fuzztest = false;  // It keeps FuzzTest's rules where ours differ.
};

enum class Setting : uint8_t {
  kRuns,
  kSeconds,
  kTimeout,
  kDictionary,
  kToken,
  kSeeds,
  kFlag,
  kLeastShare,  // The percentage, a space and the label.
};

// What is counted of a test's inputs.
enum class Tally : uint8_t {
  kLabel,
  kCall,
  kKept,     // By the filter in this file.
  kDropped,  // The same.
  kMisfit,   // A domain's value that this type cannot hold.
};

enum class Result : uint8_t { kFailure, kFatalFailure, kSkip };

// GoogleTest, as the library uses it.
struct Framework {
  // Until release(), results go to cerebro_fuzz_test_v3_on_result() alone.
  void* (*intercept)();
  void (*release)(void* interception);
  // An exception that leaves `work` becomes a failure.
  void (*guard)(void (*work)(void*), void* context);
  void (*report)(Result result, const char* file, int line,
                 const char* message);
  void (*record)(const char* property, const char* value);
  // Whether the running test has been skipped or has a fatal failure.
  bool (*has_ended)();
  // Makes it forget the results that were intercepted.
  void (*forget)();
  // How many death tests the running test has begun.
  int (*count_death_tests)();
  // Mocks that are alive at exit are then no error.
  void (*allow_leaked_mocks)();
};

// What the test's code says of a node when its value is to be printed.
enum class Note : uint8_t {
  kComment,  // What its printer gives.
  kSource,   // A text that the function `label` of its shape parses.
  kOmitted,  // It did not become a part of the value.
};

extern "C" {
void cerebro_fuzz_test_v3_register(FuzzTest* test, const Framework* framework);
void cerebro_fuzz_test_v3_set(FuzzTest* test, Setting setting, Text text);
// Exits, unless the command line leaves the running of tests to GoogleTest.
void cerebro_fuzz_test_v3_on_program_start(const char* output_flag);
// After --fuzz, exits with the engine's code unless that is 0.
void cerebro_fuzz_test_v3_on_program_end();
void cerebro_fuzz_test_v3_run(const FuzzTest* test);
void cerebro_fuzz_test_v3_on_result(Result result, const char* file, int line,
                                    const char* message);

// Returns whether the body or call that takes `values` is to be run.
bool cerebro_fuzz_test_v3_begin(const Node* values);
// The input counts as skipped.
void cerebro_fuzz_test_v3_reject();
// Returns a value of `shape`, or null if it has none.
const Node* cerebro_fuzz_test_v3_draw(const Node* pool, const Shape* shape);

// On any thread. Does nothing outside a fuzz test.
void cerebro_fuzz_test_v3_count(Tally tally, Text name, int line);

bool cerebro_fuzz_test_v3_takes_notes();
void cerebro_fuzz_test_v3_note(const Node* node, Note note, Text text);
// Has `node` printed as `value`, unless that has an opaque part.
void cerebro_fuzz_test_v3_show(const Node* node, const Shape* shape,
                               Writer write, const void* value);

// Returns the new part, which lasts until `parent` gets another. The size of
// `text` is in bytes.
Draft* cerebro_fuzz_test_v3_add(Draft* parent, uint64_t number, Text text);
void cerebro_fuzz_test_v3_add_opaque(Draft* parent);
// The same, for a value that is known not to be of its domain.
void cerebro_fuzz_test_v3_add_stranger(Draft* parent);
// Adds the pool from which `value` would be drawn.
void cerebro_fuzz_test_v3_add_pool(Draft* parent, const Shape* shape,
                                   Writer write, const void* value);
// Whether `value` can be taken apart, and is within the bounds of `shape`.
bool cerebro_fuzz_test_v3_holds(const Shape* shape, Writer write,
                                const void* value);

// Calls `take` with the content of each file below a folder for which `wants`
// holds; if that is null, `path` is one file. Exits if one cannot be read.
void cerebro_fuzz_test_v3_read_files(Text path, void* context,
                                     bool (*wants)(void* context, Text path),
                                     void (*take)(void* context, Text content));
// Calls `take` with each entry of a dictionary's text, and `refuse` with each
// mistake.
void cerebro_fuzz_test_v3_parse_dictionary(
    Text text, void* context, void (*take)(void* context, Text entry),
    void (*refuse)(void* context, Text why));
}

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_ABI_H_
