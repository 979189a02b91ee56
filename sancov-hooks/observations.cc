#include "sancov-hooks/observations.h"

#include "sancov-hooks/address_table.h"
#include "sancov-hooks/function_entries.h"

namespace cerebro::hooks {

CEREBRO_RUN_STATE Observations* observations;
CEREBRO_RUN_STATE uint8_t observed_calls[8192];

namespace {

// Apart from `sites`, whose numbers must not depend on who is looking.
CEREBRO_RUN_STATE AddressTable<Observations::kCapacity> observed;

// Returns whether the value is one that the operand has not had.
bool Widen(Observation::Operand& operand, int64_t value, bool starts_run) {
  const bool is_new = value < operand.low || value > operand.high ||
                      (starts_run && value != operand.first);
  if (value < operand.low) operand.low = value;
  if (value > operand.high) operand.high = value;
  return is_new;
}

}  // namespace

size_t ObservedCount() { return observed.size(); }

Observation* Observe(uintptr_t pc, Observation::Kind kind, int64_t value,
                     int64_t other) {
  const uint32_t number = observed.Number(pc);
  if (number == observed.kFull) return nullptr;
  Observation& it = observations->items[number];
  auto& [left, right] = it.operands;
  const bool is_first = it.runs == 0;
  const bool starts_run = is_first || it.last_run != run_stamp;
  it.last_run = run_stamp;
  it.runs += starts_run;
  if (is_first) {
    it.pc = pc;
    it.kind = kind;
    left.first = left.low = left.high = value;
    right.first = right.low = right.high = other;
    return &it;
  }
  const bool is_left_new = Widen(left, value, starts_run);
  const bool is_right_new = Widen(right, other, starts_run);
  it.varies |= it.runs > 1 && (is_left_new || is_right_new);
  return nullptr;
}

}  // namespace cerebro::hooks
