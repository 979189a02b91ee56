#ifndef CEREBRO_ENGINE_SEARCH_FORMAT_MUTANTS_H_
#define CEREBRO_ENGINE_SEARCH_FORMAT_MUTANTS_H_

#include "engine/search/builtin_mutants.h"

namespace cerebro {

// For a target with an InputFormat: half of the mutants have edited values, and
// half edited bytes.
class FormatMutants : public BuiltinMutants {
 public:
  explicit FormatMutants(const Context& context)
      : BuiltinMutants(context, /*splices=*/true) {}

  Mutant Make(absl::string_view parent) override {
    const std::optional<std::string> edited =
        context_.options.only_ascii == 0 && context_.random.OneIn(2)
            ? format()->Edit(parent, context_.sources, context_.random)
            : std::nullopt;
    has_edited_values_ = edited.has_value();
    if (!edited) return BuiltinMutants::Make(parent);
    size_ = Load(*edited);
    return {bytes(), Edit::kNoFocus};
  }

  std::string Reward(bool found_edge) override {
    return has_edited_values_ ? "1 EditValue-"
                              : BuiltinMutants::Reward(found_edge);
  }

 private:
  bool has_edited_values_ = false;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_FORMAT_MUTANTS_H_
