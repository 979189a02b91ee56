// Linked into libcerebro_engine.a only, where every name here is made local.
// These are the parts of libm that the engine uses. With them the archive links
// without -lm, and a seed gives the same run whatever the machine's libm.
//
// They are good to about 1e-14 for the finite arguments that the scheduler has.
// This file must not include <math.h>.

#include <bit>
#include <cstdint>

namespace {

constexpr double kLogOfTwo = 0.693147180559945309417;
constexpr int kMantissaBits = 52;
constexpr int64_t kExponentBias = 1023;

}  // namespace

extern "C" {

long lround(double x) { return static_cast<long>(x < 0 ? x - 0.5 : x + 0.5); }

// x = m * 2^e with m near 1, and log(m) = 2 * atanh((m - 1) / (m + 1)).
double log(double x) {
  const auto bits = std::bit_cast<int64_t>(x);
  const int64_t exponent =
      (bits - std::bit_cast<int64_t>(0.7071067811865476)) >> kMantissaBits;
  const auto m = std::bit_cast<double>(bits - (exponent << kMantissaBits));
  const double z = (m - 1) / (m + 1);
  double sum = 0;
#pragma GCC unroll 9
  for (int n = 17; n > 0; n -= 2) sum = sum * (z * z) + 1.0 / n;
  return exponent * kLogOfTwo + 2 * z * sum;
}

// x = k * log(2) + r with r small, and exp(r) by its series.
double exp(double x) {
  if (x < -700) return 0;
  const int64_t k = lround(x / kLogOfTwo);
  const double r = x - k * kLogOfTwo;
  double sum = 1;
#pragma GCC unroll 12
  for (int n = 12; n > 0; --n) sum = 1 + sum * (r * (1.0 / n));
  return sum * std::bit_cast<double>((k + kExponentBias) << kMantissaBits);
}

double log1p(double x) { return log(1 + x); }
double log2(double x) { return log(x) / kLogOfTwo; }
double pow(double x, double y) { return x > 0 ? exp(y * log(x)) : 0; }

// These are Abseil's needs.
double floor(double x) {
  if (!(x > -0x1p52 && x < 0x1p52)) return x;
  const auto whole = static_cast<double>(static_cast<int64_t>(x));
  return whole > x ? whole - 1 : whole;
}
double round(double x) {
  return x > -0x1p52 && x < 0x1p52 ? static_cast<double>(lround(x)) : x;
}
double nan(const char*) { return __builtin_nan(""); }
float nanf(const char*) { return __builtin_nanf(""); }

}  // extern "C"
