#include "engine/detect/alloc/call_failer.h"
#include "engine/detect/growth/growth_finder.h"
#include "engine/detect/trials.h"
#include "engine/detect/uninit/uninit_finder.h"

namespace cerebro {

void ReplayTrial(Trials& trials, absl::string_view body,
                 const Trailer& trailer) {
  if (trailer.kind == Trailer::kAlloc) {
    CallFailer(trials).Replay(body, Fault::Of(trailer));
  } else if (trailer.kind == Trailer::kUninit) {
    ReplayUninit(trials, body, trailer);
  } else if (trailer.kind == Trailer::kGrowth) {
    ReplayGrowth(trials, body, trailer);
  }
}

}  // namespace cerebro
