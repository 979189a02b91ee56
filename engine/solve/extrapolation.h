#ifndef CEREBRO_ENGINE_SOLVE_EXTRAPOLATION_H_
#define CEREBRO_ENGINE_SOLVE_EXTRAPOLATION_H_

#include <cstddef>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/structure/patch.h"

namespace cerebro {

// One edit has made `before` into `after`. Returns patches for `after` that do
// it `times` more: they move a number on, or repeat inserted bytes. `times` may
// be negative, or a fraction. No patch makes the input longer than `max_size`.
std::vector<Patch> Extrapolate(absl::string_view before,
                               absl::string_view after, double times,
                               size_t max_size);

// Returns patches that each double a stretch in which `input` repeats itself,
// as far as `max_size` allows. The longest stretches come first.
std::vector<Patch> Pump(absl::string_view input, size_t max_size);

// Returns a patch that repeats a byte, an item of a list, a line or a few bytes
// many times, now and then with a counter, in at most `room` new bytes. `input`
// is not empty.
Patch Stretch(absl::string_view input, size_t room, Random& random);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SOLVE_EXTRAPOLATION_H_
