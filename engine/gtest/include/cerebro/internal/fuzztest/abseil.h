#ifndef CEREBRO_INTERNAL_FUZZTEST_ABSEIL_H_
#define CEREBRO_INTERNAL_FUZZTEST_ABSEIL_H_

// Abseil's types. Only a test that takes one needs to link Abseil.

#include <cstdint>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "absl/random/bit_gen_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "cerebro/internal/fuzztest/sources.h"

namespace cerebro {

// The limits of the seconds stand for the infinities.
template <>
struct Fuzzable<absl::Duration> {
  using Seconds = std::numeric_limits<int64_t>;
  using Quarters = InRange<uint32_t, 0, 3'999'999'999>;  // Of a nanosecond.

  static absl::Duration Make(int64_t seconds, Quarters quarters) {
    if (seconds == Seconds::max()) return absl::InfiniteDuration();
    if (seconds == Seconds::min()) return -absl::InfiniteDuration();
    return absl::Seconds(seconds) +
           absl::Nanoseconds(int64_t{quarters.value}) / 4;
  }
  static std::tuple<int64_t, Quarters> Split(absl::Duration duration) {
    const absl::Duration whole = absl::Floor(duration, absl::Seconds(1));
    const int64_t seconds = absl::ToInt64Seconds(whole);
    if (seconds == Seconds::max() || seconds == Seconds::min())
      return {seconds, 0U};
    return {seconds, static_cast<uint32_t>(
                         absl::ToInt64Nanoseconds(4 * (duration - whole)))};
  }
};

template <>
struct Fuzzable<absl::Time> {
  static absl::Time Make(absl::Duration since_1970) {
    return absl::UnixEpoch() + since_1970;
  }
  static std::tuple<absl::Duration> Split(absl::Time time) {
    return {time - absl::UnixEpoch()};
  }
};

template <>
struct Fuzzable<absl::StatusCode> {
  using Number =
      InRange<int, 0, static_cast<int>(absl::StatusCode::kUnauthenticated)>;

  static absl::StatusCode Make(Number code) {
    return static_cast<absl::StatusCode>(code.value);
  }
  static std::tuple<Number> Split(absl::StatusCode code) {
    return {static_cast<int>(code)};
  }
};

template <>
struct Fuzzable<absl::Status> {
  static absl::Status Make(absl::StatusCode code, const std::string& message) {
    return {code, message};
  }
  static std::tuple<absl::StatusCode, std::string> Split(
      const absl::Status& status) {
    return {status.code(), std::string(status.message())};
  }
};

#ifndef ABSL_USES_STD_STRING_VIEW
template <>
struct internal::Known<absl::string_view>
    : internal::StringCodec<absl::string_view, char> {};
#endif

namespace fuzztest_api {

// What is behind an absl::BitGenRef: these words, and then random ones.
class RandomBits {
 public:
  explicit RandomBits(std::vector<uint32_t> words)
      : generator_{std::move(words)} {}

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator absl::BitGenRef() { return generator_; }

 private:
  struct Generator {
    using result_type = uint64_t;
    static constexpr uint64_t min() { return 0; }
    static constexpr uint64_t max() { return ~uint64_t{0}; }

    // A distribution takes either half, so both hold the word. Zeros without
    // end would hang one that draws until it is content.
    CEREBRO_INTERNAL_UNTRACED uint64_t operator()() {
      if (next < words.size()) return uint64_t{words[next++]} * 0x100000001;
      const auto product = __extension__ static_cast<unsigned __int128>(
                               ++next * 0x9E3779B97F4A7C15) *
                           0xB7E151628AED2A6B;
      return static_cast<uint64_t>(product ^ product >> 64);
    }

    std::vector<uint32_t> words;
    uint64_t next = 0;
  };

  Generator generator_;
};

template <>
struct Made<absl::BitGenRef> {
  using Type = RandomBits;
};

}  // namespace fuzztest_api

template <>
struct Fuzzable<fuzztest_api::RandomBits> {
  static fuzztest_api::RandomBits Make(std::vector<uint32_t> words) {
    return fuzztest_api::RandomBits(std::move(words));
  }
};

}  // namespace cerebro

#endif  // CEREBRO_INTERNAL_FUZZTEST_ABSEIL_H_
