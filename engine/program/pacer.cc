#include "engine/program/pacer.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <utility>
#include <vector>

#include "engine/base/thread_timer.h"
#include "engine/program/loop/variables.h"
#include "engine/program/main_call.h"
#include "sancov-hooks/modules.h"

namespace cerebro::program {
namespace {

// Some ten milliseconds, and then a multiple of the parent's time.
constexpr Ticks kLeastAllowed = 3'000'000;
constexpr Ticks kTimesParent = 10;
// Slow runs are waited for while they have had less than this part of the time.
constexpr Ticks kTimePerOverrun = 40;
// The kernel looks at its own ticks, so in effect it is one of those.
constexpr int64_t kLookMicros = 1000;
constexpr int64_t kRetryMicros = 50;

Facts* facts;
const Channel* channel;
const std::vector<Region>* own_code;  // Null if any code will do.
void (*cut)();
int retry_timer;
Ticks deadline;
bool cuts;

Ticks Now() { return WorkClock(/*is_counted=*/false, 0).Now(); }
int TickSignal() { return SIGRTMAX - 5; }

uintptr_t PcOf([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return context.uc_mcontext.pc;
#else
  return 0;
#endif
}

bool IsProgramsOwn(uintptr_t pc) {
  return std::ranges::any_of(*own_code, [pc](const Region& it) {
    return pc >= it.begin && pc < it.end;
  });
}

// That of the instrumented objects, past a sanitizer's runtime.
std::vector<Region> FindOwnCode(const Borders& borders) {
  std::vector<Region> code;
  const auto border = reinterpret_cast<uintptr_t>(borders.code);
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::LoadedObject object =
        hooks::ObjectAt(hooks::GetModule(i).address_in_object);
    for (const ElfW(Phdr) & it :
         absl::MakeSpan(object.headers, object.header_count)) {
      if (it.p_type == PT_LOAD && (it.p_flags & PF_X) != 0)
        code.push_back(
            {object.SegmentOf(border) == &it ? border : object.Begin(it),
             object.End(it), false});
    }
  }
  return code;
}

void OnTick(int, siginfo_t*, void* context) {
  const Ticks now = Now();
  if (!is_in_main || deadline == 0 || now < deadline ||
      channel->ending != Ending::kNone || channel->is_sanitizer_reporting())
    return;
  if (!cuts) {
    facts->overrun += now - std::exchange(deadline, now);
  } else if (own_code == nullptr ||
             IsProgramsOwn(PcOf(*static_cast<ucontext_t*>(context)))) {
    cut();
  } else {
    StartTimer(retry_timer, kRetryMicros, /*repeats=*/false);
  }
}

}  // namespace

Pace Pace::Of(Ticks expected, Facts& known) {
  const Ticks now = Now();
  if (known.start == 0) known.start = now;
  return {kLeastAllowed + kTimesParent * expected,
          known.overrun * kTimePerOverrun > now - known.start};
}

// By the processor's time, so that no call of the program's is interrupted.
void StartPacing(Facts& known, const Channel& shared, const Borders* borders,
                 void (*on_due)()) {
  facts = &known;
  channel = &shared;
  if (borders != nullptr) own_code = new std::vector(FindOwnCode(*borders));
  cut = on_due;
  struct sigaction action = {};
  action.sa_sigaction = OnTick;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(TickSignal(), &action, nullptr);
  if (borders != nullptr)
    retry_timer = CreateThreadTimer(CLOCK_MONOTONIC, TickSignal());
  StartTimer(CreateThreadTimer(CLOCK_THREAD_CPUTIME_ID, TickSignal()),
             kLookMicros, /*repeats=*/true);
}

void BeginPacedRun(const Pace& pace) {
  deadline = pace.allowed != 0 ? Now() + pace.allowed : 0;
  cuts = pace.cuts;
}

}  // namespace cerebro::program
