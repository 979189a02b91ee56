#ifndef CEREBRO_ENGINE_SEARCH_BUILTIN_MUTANTS_H_
#define CEREBRO_ENGINE_SEARCH_BUILTIN_MUTANTS_H_

#include <vector>

#include "engine/mutate/mutator.h"
#include "engine/search/mutant_source.h"

namespace cerebro {

// Makes mutants with the operators of mutate/.
class BuiltinMutants : public MutantSource {
 public:
  BuiltinMutants(const Context& context, bool splices)
      : context_(context),
        mutator_({.cross_over = splices && context.options.cross_over != 0,
                  .only_ascii = context.options.only_ascii != 0,
                  .max_stack = static_cast<size_t>(ValueOr(
                      context.options.mutate_depth, Mutator::kMaxStack)),
                  .tuning = context.options.tuning},
                 context.random, context.sources) {
    active = &mutator_;
  }
  ~BuiltinMutants() override { active = nullptr; }

  void BeginTurn(absl::string_view parent, size_t focus,
                 size_t limit) override {
    limit_ = limit;
    if (buffer_.size() < limit) buffer_.resize(limit);
    mutator_.BeginTurn(parent, focus);
  }

  Mutant Make(absl::string_view parent) override {
    size_ = mutator_.Mutate(buffer_.data(), Load(parent), limit_);
    return {bytes(), mutator_.last_focus(), mutator_.last_shifts()};
  }

  std::string Reward(bool found_edge) override {
    mutator_.Reward(found_edge);
    return mutator_.DescribeLast();
  }

  bool allows_byte_edits() const override { return true; }
  const InputFormat* format() const override { return context_.format; }

  // For LLVMFuzzerMutate, which is given no context.
  static inline Mutator* active;

 protected:
  absl::string_view bytes() const {
    return {reinterpret_cast<const char*>(buffer_.data()), size_};
  }
  size_t Load(absl::string_view parent) {
    return parent.copy(reinterpret_cast<char*>(buffer_.data()), limit_);
  }

  const Context context_;
  Mutator mutator_;
  std::vector<uint8_t> buffer_;
  size_t size_ = 0;
  size_t limit_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_BUILTIN_MUTANTS_H_
