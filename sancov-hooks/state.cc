// The state that several kinds of hook share.

#include "sancov-hooks/idle_calls.h"
#include "sancov-hooks/malloc_limit.h"
#include "sancov-hooks/sites.h"
#include "sancov-hooks/watches.h"

namespace cerebro::hooks {

std::atomic<uint8_t> cerebro_hook_mode;
MallocLimit cerebro_malloc_limit = {SIZE_MAX, nullptr};
Allocator cerebro_allocator;
AddressTable<kMaxSites> sites;
uint64_t hook_calls;
Alarm alarm;
IdleCalls idle_calls;
Watches watches;

}  // namespace cerebro::hooks
