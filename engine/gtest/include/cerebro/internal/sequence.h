#ifndef CEREBRO_INTERNAL_SEQUENCE_H_
#define CEREBRO_INTERNAL_SEQUENCE_H_

// What is behind CEREBRO_FUZZ_SEQUENCE. Its arguments are a tuple: one call for
// each operation that comes first, a list of calls, and one for each invariant.

#include <functional>

#include "cerebro/internal/test_parts.h"

// Tools that read a stack trace pass over the frames of this namespace.
namespace fuzzer {

// Where a sequence names a method.
struct Mention {
  std::string_view name;  // Of a literal.
  const char* file;
  int line;
};

template <typename T>
using OkOf = decltype(static_cast<bool>(std::declval<const T&>().ok()));

template <typename T>
inline constexpr bool kIsVerdict =
    std::is_same_v<T, bool> || std::is_same_v<T, testing::AssertionResult> ||
    cerebro::internal::kHas<OkOf, T>;

// Fails the test unless `result` is true or ok().
template <typename T>
CEREBRO_INTERNAL_UNTRACED void Expect(const Mention& method, const T& result) {
  std::string words;
  if constexpr (cerebro::internal::kHas<OkOf, T>) {
    if (result.ok()) return;
    words = testing::PrintToString(result);
  } else if constexpr (std::is_same_v<T, bool>) {
    if (result) return;
    words = "false";
  } else {
    if (result) return;
    words = std::string("a failure: ") + result.message();
  }
  cerebro::internal::GoogleTest::Report(
      cerebro::internal::Result::kFailure, method.file, method.line,
      (std::string(method.name) + "() has returned " + words).c_str());
}

template <typename Test>
struct Operation {
  enum Place { kFirst, kAnywhere, kAfterEach };
  // One call of an example.
  struct Step {
    const Operation* operation;
    std::function<void(cerebro::internal::Draft* parent)> write;
    std::function<void(Test& fixture)> call;
  };

  Operation(const Mention& named, Place where) : mention(named), place(where) {
    shape.style = cerebro::internal::Shape::kCall;
    shape.label = named.name.data();
  }
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  // Returns false if it has no such arguments, or may not be called now.
  virtual bool Call(Test& fixture,
                    const cerebro::internal::Node& node) const = 0;

  const Mention mention;
  Place place;
  cerebro::internal::Shape shape;
};

template <typename Test, typename Method, typename... Declared>
class MethodOperation : public Operation<Test> {
 public:
  using Node = cerebro::internal::Node;
  using Values = std::tuple<std::decay_t<Declared>...>;

  MethodOperation(const Mention& named, typename Operation<Test>::Place where,
                  Method method)
      : Operation<Test>(named, where), method_(method) {
    this->shape.getters =
        cerebro::internal::kGetters<std::decay_t<Declared>...>;
    this->shape.part_count = sizeof...(Declared);
  }

  // One domain for each parameter. A function in the place of one is given the
  // fixture, or the fixture and the arguments before it.
  template <typename... Specs>
  MethodOperation& With(Specs... specs) {
    static_assert(sizeof...(Specs) == sizeof...(Declared),
                  "With takes one domain for each parameter");
    auto row =
        std::make_shared<cerebro::internal::Row<Specs...>>(std::move(specs)...);
    parts_ = row->Shapes();
    this->shape.getters = nullptr;
    this->shape.parts = parts_.data();
    read_ = [row](const Node& node, const Caller& caller, Test& fixture) {
      row->Read(node, caller, fixture);
    };
    write_ = [row](const Values& values, cerebro::internal::Draft* parent) {
      std::apply([&](const auto&... each) { row->Write(parent, each...); },
                 values);
    };
    return *this;
  }

  // The call is left out unless `condition` holds. It is a method, or takes the
  // fixture; and it may also take the call's arguments.
  template <typename Condition>
  MethodOperation& If(Condition condition) {
    if constexpr (std::is_invocable_v<Condition, Test&>) {
      is_ready_ = std::move(condition);
    } else {
      allows_ = std::move(condition);
    }
    return *this;
  }

  // It is called once, before all others.
  MethodOperation& First() {
    this->place = Operation<Test>::kFirst;
    return *this;
  }

  // For CEREBRO_EXAMPLE.
  typename Operation<Test>::Step operator()(
      std::decay_t<Declared>... arguments) const {
    const Values values(std::move(arguments)...);
    return {this,
            [this, values](cerebro::internal::Draft* parent) {
              if (write_) return write_(values, parent);
              cerebro::internal::Codec<Values>::Write(values, parent);
            },
            [this, values](Test& fixture) {
              Values own = values;
              bool is_called = false;
              if (is_ready_ && !is_ready_(fixture)) return;
              Caller{*this, nullptr, is_called}.Spread(
                  fixture, own, std::index_sequence_for<Declared...>());
            }};
  }

  CEREBRO_INTERNAL_UNTRACED bool Call(Test& fixture,
                                      const Node& node) const override {
    if (is_ready_ && !is_ready_(fixture)) return false;
    bool is_called = false;
    const Caller caller = {*this, &node, is_called};
    if (read_) {
      read_(node, caller, fixture);
    } else {
      Values values = cerebro::internal::Read<Values>(node);
      caller.Spread(fixture, values, std::index_sequence_for<Declared...>());
    }
    return is_called;
  }

 private:
  struct Caller {
    template <typename... Given>
    CEREBRO_INTERNAL_UNTRACED void operator()(Test& fixture,
                                              Given&... given) const {
      using cerebro::internal::Pass;
      if (!(cerebro::internal::Fits<Declared>(given) && ...)) return;
      if (self.allows_ &&
          !self.allows_(fixture, Pass<const std::decay_t<Declared>&>(given)...))
        return;
      is_called = true;
      if (!cerebro::internal::cerebro_fuzz_test_v3_begin(node)) return;
      if (self.place == Operation<Test>::kAnywhere) {
        cerebro::internal::cerebro_fuzz_test_v3_count(
            cerebro::internal::Tally::kCall,
            cerebro::internal::TextOf(self.mention.name), 0);
      }
      using Result =
          std::decay_t<std::invoke_result_t<Method, Test&, Declared...>>;
      if constexpr (kIsVerdict<Result>) {
        const auto& result = (fixture.*self.method_)(Pass<Declared>(given)...);
        // An ordinary call may well say "no".
        if (std::is_same_v<Result, testing::AssertionResult> ||
            self.place == Operation<Test>::kAfterEach)
          Expect(self.mention, result);
      } else {
        static_cast<void>((fixture.*self.method_)(Pass<Declared>(given)...));
      }
    }
    template <size_t... kIndex>
    CEREBRO_INTERNAL_UNTRACED void Spread(
        Test& fixture, [[maybe_unused]] Values& values,
        std::index_sequence<kIndex...> /*unused*/) const {
      (*this)(fixture, std::get<kIndex>(values)...);
    }

    const MethodOperation& self;
    const Node* node;
    bool& is_called;
  };

  const Method method_;
  std::vector<const cerebro::internal::Shape*> parts_;
  std::function<void(const Node&, const Caller&, Test&)> read_;
  std::function<void(const Values&, cerebro::internal::Draft*)> write_;
  std::function<bool(Test&)> is_ready_;
  std::function<bool(Test&, const std::decay_t<Declared>&...)> allows_;
};

template <typename Test>
class Sequence {
 public:
  using Any = Operation<Test>;

  template <typename Any::Place kPlace, typename Result, typename Class,
            typename... Declared>
  auto& Add(const Mention& named, Result (Class::*method)(Declared...)) {
    return Keep<kPlace, Result, Declared...>(named, method);
  }
  template <typename Any::Place kPlace, typename Result, typename Class,
            typename... Declared>
  auto& Add(const Mention& named, Result (Class::*method)(Declared...) const) {
    return Keep<kPlace, Result, Declared...>(named, method);
  }

  void AddExample(std::vector<typename Any::Step> steps) {
    examples_.push_back(std::move(steps));
  }

  static cerebro::internal::Arguments Prepare(
      const cerebro::internal::FuzzTest& /*test*/) {
    static const auto* const sequence = new Sequence;
    static constexpr cerebro::internal::ExampleList kExamples = {
        WriteExamples, RunExample, nullptr};
    cerebro::internal::test_of<Test>.examples = &kExamples;
    return {&sequence->whole_, sequence, Run};
  }

 private:
  using Shape = cerebro::internal::Shape;
  using Node = cerebro::internal::Node;

  Sequence() {
    Test::CerebroDeclare(*this);
    for (const auto& operation : owned_) {
      placed_[operation->place].push_back(operation.get());
      if (operation->place == Any::kAnywhere)
        calls_.push_back(&operation->shape);
    }
    for (const Any* first : placed_[Any::kFirst])
      parts_.push_back(&first->shape);
    parts_.push_back(&list_);
    for (const Any* invariant : placed_[Any::kAfterEach])
      parts_.push_back(&invariant->shape);
    Describe(choice_, Shape::kChoice, calls_.data(), calls_.size());
    Describe(list_, Shape::kList, &choice_address_, 1);
    Describe(whole_, Shape::kTuple, parts_.data(), parts_.size());
    choice_.style = Shape::kTransparent;
    list_.style = Shape::kCalls;
    if (calls_.empty()) whole_.problem = "the sequence needs a CEREBRO_CALL";
    for (const Any* invariant : placed_[Any::kAfterEach]) {
      if (invariant->shape.part_count > 0 && !examples_.empty())
        whole_.problem =
            "a CEREBRO_EXAMPLE needs invariants with no parameters";
    }
    for (const auto& steps : examples_) {
      if (BeginsRightly(steps)) continue;
      whole_.problem =
          "a CEREBRO_EXAMPLE begins with each First() call, in their order, "
          "and "
          "then has only the other calls";
    }
  }

  static void Describe(Shape& shape, Shape::Kind kind,
                       const Shape* const* parts, size_t count) {
    shape.kind = kind;
    shape.parts = parts;
    shape.part_count = count;
  }

  template <typename Any::Place kPlace, typename Result, typename... Declared,
            typename Method>
  auto& Keep(const Mention& named, Method method) {
    static_assert(kPlace != Any::kAfterEach || std::is_void_v<Result> ||
                      kIsVerdict<std::decay_t<Result>>,
                  "an invariant returns void, bool, an AssertionResult or a "
                  "status with ok(); check any other result inside it");
    auto* operation =
        new MethodOperation<Test, Method, Declared...>(named, kPlace, method);
    owned_.emplace_back(operation);
    return *operation;
  }

  bool BeginsRightly(const std::vector<typename Any::Step>& steps) const {
    const std::vector<const Any*>& first = placed_[Any::kFirst];
    for (size_t i = 0; i < steps.size(); ++i) {
      if (i < first.size() ? steps[i].operation != first[i]
                           : steps[i].operation->place != Any::kAnywhere)
        return false;
    }
    return steps.size() >= first.size();
  }

  static void WriteExamples(const void* context, void* /*fixture*/,
                            cerebro::internal::Draft* parent) {
    const Sequence& self = *static_cast<const Sequence*>(context);
    const std::vector<const Any*>& calls = self.placed_[Any::kAnywhere];
    for (const auto& steps : self.examples_) {
      auto* whole = cerebro::internal::Add(parent);
      size_t i = 0;
      for (; i < self.placed_[Any::kFirst].size(); ++i) steps[i].write(whole);
      for (auto* list = cerebro::internal::Add(whole); i < steps.size(); ++i) {
        size_t index = 0;
        while (calls[index] != steps[i].operation) ++index;
        steps[i].write(cerebro::internal::Add(list, index));
      }
      for (i = 0; i < self.placed_[Any::kAfterEach].size(); ++i)
        cerebro::internal::Add(whole);
    }
  }

  static void RunExample(const void* context, void* fixture, size_t index) {
    const Sequence& self = *static_cast<const Sequence*>(context);
    Test& test = *static_cast<Test*>(fixture);
    const std::vector<typename Any::Step>& steps = self.examples_[index];
    for (size_t i = 0; i <= steps.size(); ++i) {
      for (const Any* invariant : self.placed_[Any::kAfterEach]) {
        if (i >= self.placed_[Any::kFirst].size()) invariant->Call(test, {});
      }
      if (i < steps.size()) steps[i].call(test);
    }
  }

  CEREBRO_INTERNAL_UNTRACED static void Run(const void* context, void* fixture,
                                            const Node& values) {
    static_cast<const Sequence*>(context)->Play(*static_cast<Test*>(fixture),
                                                values.parts);
  }

  CEREBRO_INTERNAL_UNTRACED void Play(Test& fixture, const Node* next) const {
    for (const Any* first : placed_[Any::kFirst]) {
      if (!first->Call(fixture, *next++))
        return cerebro::internal::cerebro_fuzz_test_v3_reject();
    }
    const Node& list = *next++;
    Check(fixture, next);
    for (size_t i = 0; i < list.size; ++i) {
      if (!cerebro::internal::cerebro_fuzz_test_v3_begin(nullptr)) return;
      const Node& call = list.parts[i];
      if (placed_[Any::kAnywhere][call.number]->Call(fixture, call.parts[0]))
        Check(fixture, next);
    }
  }

  CEREBRO_INTERNAL_UNTRACED void Check(Test& fixture, const Node* next) const {
    for (const Any* invariant : placed_[Any::kAfterEach])
      invariant->Call(fixture, *next++);
  }

  std::vector<std::unique_ptr<Any>> owned_;
  std::vector<const Any*> placed_[3];  // By place.
  std::vector<std::vector<typename Any::Step>> examples_;
  std::vector<const Shape*> calls_;
  std::vector<const Shape*> parts_;
  Shape choice_;
  const Shape* const choice_address_ = &choice_;
  Shape list_;
  Shape whole_;
};

}  // namespace fuzzer

namespace cerebro::internal {

template <typename Test, typename Fixture>
bool DefineSequence(const FuzzTest& like) {
  Define<Test>(like, SuiteOf<Fixture>(like.file, like.line),
               fuzzer::Sequence<Test>::Prepare);
  return true;
}

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_SEQUENCE_H_
