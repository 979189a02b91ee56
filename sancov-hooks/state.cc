// The state that several kinds of hook share.

#include "sancov-hooks/idle_calls.h"
#include "sancov-hooks/malloc_limit.h"
#include "sancov-hooks/sites.h"
#include "sancov-hooks/watches.h"

namespace cerebro::hooks {

CEREBRO_RUN_STATE std::atomic<uint8_t> cerebro_hook_mode;
MallocLimit cerebro_malloc_limit = {SIZE_MAX, nullptr};
Allocator cerebro_allocator;
CEREBRO_RUN_STATE AddressTable<kMaxSites> sites;
CEREBRO_RUN_STATE uint64_t hook_calls;
Alarm alarm;
IdleCalls idle_calls;
CEREBRO_RUN_STATE Watches watches;

}  // namespace cerebro::hooks
