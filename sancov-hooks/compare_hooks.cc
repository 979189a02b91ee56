// The hooks for integer compares, switches and indirect calls.

#include <bit>

#include "sancov-hooks/compare_log.h"
#include "sancov-hooks/function_entries.h"
#include "sancov-hooks/idle_calls.h"
#include "sancov-hooks/observations.h"
#include "sancov-hooks/sites.h"
#include "sancov-hooks/stack_scrub.h"
#include "sancov-hooks/watches.h"

namespace cerebro::hooks {

CEREBRO_RUN_STATE CompareLog compare_log;
alignas(64) CEREBRO_RUN_STATE uint8_t value_profile[kValueProfileSize];

namespace {

constexpr uint16_t kMaxEntriesPerSite = 96;
constexpr uint64_t kMaxSwitchCases = 1024;

struct SiteInLog {
  uint32_t log_number;  // The rest is stale unless this is current.
  uint32_t last_digest;
  uint32_t ordinal;
  uint16_t entries;
  uint16_t cases_at;
  IntegerCompare* last_entry;
};

CEREBRO_RUN_STATE SiteInLog sites_in_log[kMaxSites];
CEREBRO_RUN_STATE uint32_t log_number;

uint32_t Visit(uintptr_t pc) {
  ++hook_calls;
  return sites.Number(pc);
}

void RingIfDue(uint64_t a, uint64_t b) {
  if (hook_calls == alarm.call) alarm.ring(a, b);
}

bool ShouldLog(uint32_t site, uint64_t a, uint64_t b) {
  return (Mode() & kRecord) != 0 && AdmitToLog(site, a * 0x10001 + ~b * 31);
}

// Without -mpopcnt, the compiler would call a function.
int CountBits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

void ProfileValues(uintptr_t pc, uint64_t a, uint64_t b) {
  if (LooksLikeAddress(a) && LooksLikeAddress(b)) return;
  MarkValueProfile(pc, CountBits(a ^ b));
  if (a != b) MarkValueProfile(pc, 64 + __builtin_clzll(a > b ? a - b : b - a));
}

void Measure(Gauge& gauge, Slack slack) {
  ++gauge.calls;
  if (slack.distance < gauge.slack[slack.side])
    gauge.slack[slack.side] = slack.distance;
  if (slack.distance == 0) gauge.slack[0] = 0;
}

void OnNear(uintptr_t pc, Slack slack) {
  for (size_t i = 0; i < watches.near_count; ++i) {
    if (watches.near[i] != pc) continue;
    Measure(watches.near_gauges[i], slack);
    watches.near_digest =
        watches.near_digest * 1000003 + 2 * slack.distance + slack.side + 1;
  }
}

// A byte or a short is taken as unsigned.
int64_t AsNumber(uint64_t value, uint8_t width) {
  return width == 4 ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
}

void OnWatched(uintptr_t pc, uint64_t value, uint64_t other, uint8_t width) {
  if (pc == watches.gauged)
    Measure(watches.gauge, SlackOf(other, value, width));
  if (watches.near_count > 0 &&
      LooksLikeAddress(value) == LooksLikeAddress(other))
    OnNear(pc, SlackOf(other, value, width));
  if (Mismatch* mismatch = watches.OnCheck(pc, value != other)) {
    mismatch->size = 0;
    __builtin_memcpy(mismatch->operands[0], &value, sizeof(value));
    __builtin_memcpy(mismatch->operands[1], &other, sizeof(other));
  }
}

// Whether the mode can do without numbering the site.
bool NeedsNoSite() { return (Mode() & ~(kValueProfile | kWatch)) == 0; }

__attribute__((noinline)) void OnCompare(uint64_t other, uint64_t value,
                                         uintptr_t pc, uint8_t width,
                                         IntegerCompare::Kind kind) {
  RingIfDue(other, value);
  if ((Mode() & kValueProfile) != 0) ProfileValues(pc, value, other);
  if ((Mode() & kWatch) != 0 && watches.MayHold(pc))
    OnWatched(pc, value, other, width);
  if (NeedsNoSite()) return;
  const uint32_t site = Visit(pc);
  if (site == sites.kFull) return;
  if ((Mode() & kObserve) != 0) {
    // The hook has a constant first, and the source mostly last.
    const bool swaps = kind == IntegerCompare::kVariables;
    Observe(pc, Observation::kIntegers, AsNumber(swaps ? other : value, width),
            AsNumber(swaps ? value : other, width));
  }
  if ((Mode() & kRecord) == 0) return;
  SiteInLog& state = sites_in_log[site];
  if (ShouldLog(site, value, other)) {
    state.last_entry = compare_log.integers.Append();
  } else if (state.entries < kMaxEntriesPerSite) {
    return;
  }
  // A long loop keeps its first compares and its last, which ended it.
  if (IntegerCompare* entry = state.last_entry)
    *entry = {value, other, site, state.ordinal, 0, width, kind};
}

// `table` holds the number of cases, their width in bits, then the cases in
// rising order.
__attribute__((noinline)) void OnSwitch(uint64_t value, const uint64_t* table,
                                        uintptr_t pc) {
  RingIfDue(0, value);
  const uint64_t* cases = table + 2;
  const uint16_t count =
      table[0] < kMaxSwitchCases ? table[0] : kMaxSwitchCases;
  if ((Mode() & kValueProfile) != 0 && count > 0) {
    size_t above = 0;
    while (above + 1 < count && cases[above] < value) ++above;
    ProfileValues(pc + above, value, cases[above]);
    if (above > 0) ProfileValues(pc + above - 1, value, cases[above - 1]);
  }
  if ((Mode() & kWatch) != 0 && watches.MayHold(pc)) OnNear(pc, {value, 1});
  if (NeedsNoSite()) return;
  const uint32_t site = Visit(pc);
  if ((Mode() & kObserve) != 0)
    Observe(pc, Observation::kSwitch, AsNumber(value, table[1] / 8), 0);
  if (!ShouldLog(site, value, 0)) return;

  // The cases are copied, once a run, since their library may be unloaded.
  SiteInLog& state = sites_in_log[site];
  if (state.entries == 1) {
    uint64_t* copy = compare_log.switch_cases.Append(count);
    if (copy == nullptr) {
      state.entries = kMaxEntriesPerSite;
      return;
    }
    for (size_t i = 0; i < count; ++i) copy[i] = cases[i];
    state.cases_at = copy - compare_log.switch_cases.begin();
  }
  if (IntegerCompare* entry = compare_log.integers.Append()) {
    const auto width = static_cast<uint8_t>((table[1] + 7) / 8);
    *entry = {value, state.cases_at,         site, state.ordinal, count,
              width, IntegerCompare::kSwitch};
  }
}

__attribute__((noinline)) void OnIndirectCall(uintptr_t callee, uintptr_t pc) {
  RingIfDue(callee, 0);
  if (NeedsNoSite()) return;
  if (!ShouldLog(Visit(pc), callee, 0)) return;
  if (IndirectCall* entry = compare_log.indirect_calls.Append()) {
    *entry = {pc - 1, callee};
  }
}

__attribute__((noinline)) void OnValue(uint64_t value, uintptr_t pc) {
  RingIfDue(0, 0);
  if ((Mode() & kValueProfile) != 0) ProfileValues(pc, value, 0);
  if (NeedsNoSite()) return;
  Visit(pc);
}

// Returns whether the mode needs more of a hook than counting its call.
__attribute__((always_inline)) inline bool Active(uintptr_t pc) {
  const uint8_t mode = Mode();
  if (__builtin_expect((mode & ~kWatch) == 0, 1)) {
    idle_calls.Note(pc);  // The patcher spares those that are watched.
    return mode != 0 && watches.MayHold(pc);
  }
  if ((mode & kScrub) != 0) {
    if (++hook_calls == alarm.call) return true;
    if (hook_calls < Scrub::kMaxCompares) ScrubStack();
    return false;
  }
  if ((mode & ~(kCount | kWatch | kObserve)) != 0 ||
      ((mode & kObserve) != 0 && IsInSample(pc)) ||
      ((mode & kWatch) != 0 && watches.MayHold(pc)))
    return true;
  ++hook_calls;
  return false;
}

}  // namespace

void ResetCompareLog() {
  ++log_number;
  compare_log.integers.Clear();
  compare_log.switch_cases.Clear();
  compare_log.strings.Clear();
  compare_log.indirect_calls.Clear();
}

bool AdmitToLog(uint32_t site, uint64_t digest) {
  if (site == sites.kFull) return false;
  SiteInLog& state = sites_in_log[site];
  const auto folded = static_cast<uint32_t>(digest ^ (digest >> 32));
  if (state.log_number != log_number) {
    state = {log_number, folded, 0, 1, 0, nullptr};
    return true;
  }
  ++state.ordinal;
  if (state.entries >= kMaxEntriesPerSite || state.last_digest == folded) {
    return false;
  }
  state.last_digest = folded;
  ++state.entries;
  return true;
}

uint32_t OrdinalAt(uint32_t site) { return sites_in_log[site].ordinal; }

#define CEREBRO_COMPARE_HOOKS(width, Type)                                     \
  CEREBRO_HOOK void __sanitizer_cov_trace_cmp##width(Type a, Type b) {         \
    if (Active(CEREBRO_CALLER_PC())) {                                         \
      OnCompare(a, b, CEREBRO_CALLER_PC(), width, IntegerCompare::kVariables); \
    }                                                                          \
  }                                                                            \
  CEREBRO_HOOK void __sanitizer_cov_trace_const_cmp##width(Type constant,      \
                                                           Type value) {       \
    if (Active(CEREBRO_CALLER_PC())) {                                         \
      OnCompare(constant, value, CEREBRO_CALLER_PC(), width,                   \
                IntegerCompare::kConstant);                                    \
    }                                                                          \
  }
CEREBRO_COMPARE_HOOKS(1, uint8_t)
CEREBRO_COMPARE_HOOKS(2, uint16_t)
CEREBRO_COMPARE_HOOKS(4, uint32_t)
CEREBRO_COMPARE_HOOKS(8, uint64_t)

CEREBRO_HOOK void __sanitizer_cov_trace_switch(uint64_t value,
                                               const uint64_t* table) {
  if (Active(CEREBRO_CALLER_PC())) OnSwitch(value, table, CEREBRO_CALLER_PC());
}

CEREBRO_HOOK void __sanitizer_cov_trace_pc_indir(uintptr_t callee) {
  if (Active(CEREBRO_CALLER_PC())) OnIndirectCall(callee, CEREBRO_CALLER_PC());
}

CEREBRO_HOOK void __sanitizer_cov_trace_div4(uint32_t divisor) {
  if (Active(CEREBRO_CALLER_PC())) OnValue(divisor, CEREBRO_CALLER_PC());
}

CEREBRO_HOOK void __sanitizer_cov_trace_div8(uint64_t divisor) {
  if (Active(CEREBRO_CALLER_PC())) OnValue(divisor, CEREBRO_CALLER_PC());
}

CEREBRO_HOOK void __sanitizer_cov_trace_gep(uintptr_t index) {
  if (Active(CEREBRO_CALLER_PC())) OnValue(index, CEREBRO_CALLER_PC());
}

// Only GCC calls these. Their bits are solved as an integer's are.
CEREBRO_HOOK void __sanitizer_cov_trace_cmpf(float a, float b) {
  if (Active(CEREBRO_CALLER_PC())) {
    OnCompare(std::bit_cast<uint32_t>(a), std::bit_cast<uint32_t>(b),
              CEREBRO_CALLER_PC(), sizeof(a), IntegerCompare::kVariables);
  }
}

CEREBRO_HOOK void __sanitizer_cov_trace_cmpd(double a, double b) {
  if (Active(CEREBRO_CALLER_PC())) {
    OnCompare(std::bit_cast<uint64_t>(a), std::bit_cast<uint64_t>(b),
              CEREBRO_CALLER_PC(), sizeof(a), IntegerCompare::kVariables);
  }
}

// Defined so that any of Clang's instrumentation links.
#define CEREBRO_ACCESS_HOOKS(width)                       \
  CEREBRO_HOOK void __sanitizer_cov_load##width(void*) {} \
  CEREBRO_HOOK void __sanitizer_cov_store##width(void*) {}
CEREBRO_ACCESS_HOOKS(1)
CEREBRO_ACCESS_HOOKS(2)
CEREBRO_ACCESS_HOOKS(4)
CEREBRO_ACCESS_HOOKS(8)
CEREBRO_ACCESS_HOOKS(16)

bool IsCompareHook(uintptr_t function) {
  const auto is_one_of = [function](auto*... hooks) {
    return ((function == reinterpret_cast<uintptr_t>(hooks)) || ...);
  };
  return is_one_of(
      __sanitizer_cov_trace_cmp1, __sanitizer_cov_trace_cmp2,
      __sanitizer_cov_trace_cmp4, __sanitizer_cov_trace_cmp8,
      __sanitizer_cov_trace_const_cmp1, __sanitizer_cov_trace_const_cmp2,
      __sanitizer_cov_trace_const_cmp4, __sanitizer_cov_trace_const_cmp8,
      __sanitizer_cov_trace_switch, __sanitizer_cov_trace_pc_indir,
      __sanitizer_cov_trace_div4, __sanitizer_cov_trace_div8,
      __sanitizer_cov_trace_gep, __sanitizer_cov_trace_cmpf,
      __sanitizer_cov_trace_cmpd);
}

}  // namespace cerebro::hooks
