#include "sancov-hooks/function_entries.h"

#include "sancov-hooks/address_table.h"

namespace cerebro::hooks {

CEREBRO_RUN_STATE uint32_t run_stamp;

namespace {

constexpr size_t kMaxFunctions = size_t{1} << 18;

AddressTable<kMaxFunctions> functions;
uint32_t last_entered[kMaxFunctions];

}  // namespace

size_t EnteredFunctionCount() { return functions.size(); }

uintptr_t EnteredFunctionAddress(uint32_t number) {
  return functions.Address(number);
}

bool WasEnteredInThisRun(uint32_t number) {
  return last_entered[number] == run_stamp;
}

// Weak, since a target may bring its own tracer.
CEREBRO_WEAK_HOOK void __cyg_profile_func_enter(void* function, void*) {
  const uint32_t number =
      functions.Number(reinterpret_cast<uintptr_t>(function));
  if (number != functions.kFull) last_entered[number] = run_stamp;
}

CEREBRO_WEAK_HOOK void __cyg_profile_func_exit(void*, void*) {}

}  // namespace cerebro::hooks
