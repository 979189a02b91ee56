#ifndef CEREBRO_INTERNAL_SEQUENCE_H_
#define CEREBRO_INTERNAL_SEQUENCE_H_

// What is behind CEREBRO_FUZZ_SEQUENCE. Its arguments are a tuple: one call for
// each operation that comes first, a list of calls, and one for each invariant.

#include <functional>

#include "cerebro/internal/test_parts.h"

// Tools that read a stack trace pass over the frames of this namespace.
namespace fuzzer {

template <typename Test>
struct Operation {
  enum Place { kFirst, kAnywhere, kAfterEach };

  Operation(const char* name, Place where) : place(where) {
    shape.style = cerebro::internal::Shape::kCall;
    shape.label = name;
  }
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  // Returns false if it has no such arguments, or may not be called now.
  virtual bool Call(Test& fixture,
                    const cerebro::internal::Node& node) const = 0;

  Place place;
  cerebro::internal::Shape shape;
};

template <typename Test, typename Method, typename... Declared>
class MethodOperation : public Operation<Test> {
 public:
  using Node = cerebro::internal::Node;
  using Values = std::tuple<std::decay_t<Declared>...>;

  MethodOperation(const char* name, typename Operation<Test>::Place where,
                  Method method)
      : Operation<Test>(name, where), method_(method) {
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

  CEREBRO_INTERNAL_UNTRACED bool Call(Test& fixture,
                                      const Node& node) const override {
    if (is_ready_ && !is_ready_(fixture)) return false;
    bool is_called = false;
    const Caller caller = {*this, node, is_called};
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
      if (self.allows_ &&
          !self.allows_(fixture, Pass<const std::decay_t<Declared>&>(given)...))
        return;
      is_called = true;
      if (cerebro::internal::cerebro_fuzz_test_v2_begin(&node))
        static_cast<void>((fixture.*self.method_)(Pass<Declared>(given)...));
    }
    template <size_t... kIndex>
    CEREBRO_INTERNAL_UNTRACED void Spread(
        Test& fixture, [[maybe_unused]] Values& values,
        std::index_sequence<kIndex...> /*unused*/) const {
      (*this)(fixture, std::get<kIndex>(values)...);
    }

    const MethodOperation& self;
    const Node& node;
    bool& is_called;
  };

  const Method method_;
  std::vector<const cerebro::internal::Shape*> parts_;
  std::function<void(const Node&, const Caller&, Test&)> read_;
  std::function<bool(Test&)> is_ready_;
  std::function<bool(Test&, const std::decay_t<Declared>&...)> allows_;
};

template <typename Test>
class Sequence {
 public:
  using Any = Operation<Test>;

  template <typename Result, typename Class, typename... Declared>
  auto& Add(const char* name, typename Any::Place place,
            Result (Class::*method)(Declared...)) {
    return Keep<Declared...>(name, place, method);
  }
  template <typename Result, typename Class, typename... Declared>
  auto& Add(const char* name, typename Any::Place place,
            Result (Class::*method)(Declared...) const) {
    return Keep<Declared...>(name, place, method);
  }

  static cerebro::internal::Arguments Prepare() {
    static const auto* const sequence = new Sequence;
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
  }

  static void Describe(Shape& shape, Shape::Kind kind,
                       const Shape* const* parts, size_t count) {
    shape.kind = kind;
    shape.parts = parts;
    shape.part_count = count;
  }

  template <typename... Declared, typename Method>
  auto& Keep(const char* name, typename Any::Place place, Method method) {
    auto* operation =
        new MethodOperation<Test, Method, Declared...>(name, place, method);
    owned_.emplace_back(operation);
    return *operation;
  }

  CEREBRO_INTERNAL_UNTRACED static void Run(const void* context, void* fixture,
                                            const Node& values) {
    static_cast<const Sequence*>(context)->Play(*static_cast<Test*>(fixture),
                                                values.parts);
  }

  CEREBRO_INTERNAL_UNTRACED void Play(Test& fixture, const Node* next) const {
    for (const Any* first : placed_[Any::kFirst]) {
      if (!first->Call(fixture, *next++))
        return cerebro::internal::cerebro_fuzz_test_v2_reject();
    }
    const Node& list = *next++;
    Check(fixture, next);
    for (size_t i = 0; i < list.size; ++i) {
      if (!cerebro::internal::cerebro_fuzz_test_v2_begin(nullptr)) return;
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
