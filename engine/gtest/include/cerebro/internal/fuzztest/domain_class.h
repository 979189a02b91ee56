#ifndef CEREBRO_INTERNAL_FUZZTEST_DOMAIN_CLASS_H_
#define CEREBRO_INTERNAL_FUZZTEST_DOMAIN_CLASS_H_

#include <initializer_list>
#include <vector>

#include "cerebro/internal/fuzztest/sources.h"

namespace fuzztest {

// It holds one of ours rather than deriving from it: an unqualified Map() would
// otherwise find ours too.
template <typename T>
class Domain {
 public:
  using value_type = T;

  explicit Domain(cerebro::Domain<T> from) : own_(std::move(from)) {}

  Domain WithSize(size_t size) const { return Domain(own_.WithSize(size)); }
  Domain WithMinSize(size_t size) const {
    return Domain(own_.WithMinSize(size));
  }
  Domain WithMaxSize(size_t size) const {
    return Domain(own_.WithMaxSize(size));
  }
  Domain WithSoftMaxSize(size_t size) const { return WithMaxSize(size); }

  // These take values, or a function that returns them.
  Domain WithSeeds(
      std::initializer_list<cerebro::fuzztest_api::Stored<T>> seeds) const {
    return WithSeeds(std::vector(seeds));
  }
  template <typename Given>
  Domain WithSeeds(Given seeds) const {
    return Domain(own_.WithSeeds(AsFunction(std::move(seeds))));
  }
  Domain WithDictionary(
      std::initializer_list<cerebro::fuzztest_api::Stored<T>> words) const {
    return WithDictionary(std::vector(words));
  }
  template <typename Given>
  Domain WithDictionary(Given words) const {
    return Domain(own_.WithDictionary(AsFunction(std::move(words))));
  }

  const cerebro::Domain<T>& own() const { return own_; }

 private:
  template <typename Given>
  static auto AsFunction(Given given) {
    if constexpr (std::is_invocable_v<Given&>) {
      return given;
    } else {
      using Held = std::vector<cerebro::fuzztest_api::Stored<T>>;
      return [held = Held(std::begin(given),
                          std::end(given))]() -> const Held& { return held; };
    }
  }

  cerebro::Domain<T> own_;
};

}  // namespace fuzztest

namespace cerebro::fuzztest_api {

template <typename T>
fuzztest::Domain<T> Wrap(Domain<T> own) {
  return fuzztest::Domain<T>(std::move(own));
}

// What Arbitrary<T>() returns.
template <typename T, typename = void>
struct Default {
  static auto Make() { return Wrap(Any<typename Made<T>::Type>()); }
};

}  // namespace cerebro::fuzztest_api

#endif  // CEREBRO_INTERNAL_FUZZTEST_DOMAIN_CLASS_H_
