#include "engine/driver/fleet_link.h"

#include <utility>

#include "engine/base/clock.h"

namespace cerebro {

FleetLink::FleetLink(Channel& channel, SeedExchange* exchange)
    : channel_(channel),
      state_(Mailbox::Of(channel).member),
      exchange_(exchange) {
  if (is_alone()) return;
  for (std::string& path : Mailbox::Of(channel).Strings()) {
    failed_files_.insert(std::move(path));
  }
}

void FleetLink::Publish(const SeedRecord& record) {
  if (is_alone()) return;
  exchange_->Publish(state_.slot, record, [this] {
    channel_.WakeWatcher();
    SleepMicros(kMicrosPerMilli);
  });
}

void FleetLink::Receive(Campaign& campaign) {
  if (is_alone()) return;
  exchange_->ReceiveAsWorker(state_.slot, [&campaign](SeedRecord& record) {
    // Its finder deletes the file, and studies its compares.
    record.details.owns_file = false;
    campaign.directory.MarkKnown({record.path, record.input.size()});
    const Campaign::Change change = campaign.Accept(std::move(record));
    if (change.kind == Campaign::Change::kAdded) {
      campaign.corpus.seed(change.seed).is_solved = true;
    }
  });
}

bool FleetLink::BeginFile(const std::string& path) {
  if (failed_files_.contains(path)) return false;
  state_.running_file[path.copy(state_.running_file, PATH_MAX - 1)] = '\0';
  state_.fuzzed_seed = 0;
  return true;
}

void FleetLink::BeginTurn(absl::string_view seed, size_t length_limit) {
  if (is_alone()) return;
  ++state_.turns;
  state_.fuzzed_seed = ContentHash(seed);
  state_.length_limit = length_limit;
}

}  // namespace cerebro
