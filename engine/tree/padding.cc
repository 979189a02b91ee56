#include "engine/tree/padding.h"

#include "absl/strings/str_cat.h"

namespace cerebro {
namespace {

constexpr size_t kSizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16};
constexpr double kClearGain = 1.1;

}  // namespace

std::string Padding::Around(absl::string_view bytes) const {
  return absl::StrCat(std::string(front, 0), bytes, std::string(back, 0));
}

bool PaddedRun::Beats(const PaddedRun& other) const {
  return static_cast<double>(edges) >
         static_cast<double>(other.edges) * kClearGain;
}

PaddedRun FindPadding(PaddedRun start,
                      absl::FunctionRef<size_t(const Padding&)> count_edges) {
  for (size_t Padding::*const end : {&Padding::front, &Padding::back}) {
    PaddedRun best = start;
    for (const size_t size : kSizes) {
      PaddedRun run = start;
      run.padding.*end = size;
      run.edges = count_edges(run.padding);
      if (run.edges > best.edges) best = run;
    }
    if (best.Beats(start)) start = best;
  }
  return start;
}

}  // namespace cerebro
