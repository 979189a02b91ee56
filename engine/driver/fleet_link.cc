#include "engine/driver/fleet_link.h"

#include <algorithm>
#include <utility>

#include "engine/base/clock.h"
#include "engine/base/random.h"
#include "engine/driver/run_snapshot.h"

namespace cerebro {

FleetLink::FleetLink(Channel& channel, SeedExchange* exchange)
    : channel_(channel),
      state_(Mailbox::Of(channel).member),
      notes_(Mailbox::Of(channel).notes),
      exchange_(exchange) {
  if (is_alone()) return;
  for (std::string& path : Mailbox::Of(channel).Strings()) {
    failed_files_.insert(std::move(path));
  }
  if (!state_.has_loaded_seeds) NoteLibraries();
}

void FleetLink::NoteLibraries() {
  std::string list;
  const std::vector<std::string> objects = InstrumentedObjects();
  for (size_t i = 1; i < objects.size(); ++i) list += objects[i] + '\0';
  if (list.size() > sizeof(notes_.libraries)) return;
  notes_.libraries_size = list.copy(notes_.libraries, list.size());
}

void FleetLink::Join(Campaign& campaign) const {
  const size_t seeds = campaign.corpus.size();
  if (is_alone() || state_.length_limit == 0 || seeds == 0) return;
  campaign.length_limit = std::min<size_t>(
      campaign.max_length,
      std::max<size_t>(campaign.length_limit, state_.length_limit));
  Random random(state_.random_seed);
  for (size_t n = random.Below(seeds); n > 0; --n) campaign.scheduler.Next();
  // Of the seeds, a third each is solved as usual, without colouring, and not.
  for (SeedId id = 0; id < seeds; ++id) {
    const size_t way = random.Below(3);
    campaign.corpus.seed(id).solve_step = way == 1 ? 1 + random.Below(8) : 0;
    campaign.corpus.seed(id).is_solved = way == 2;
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

void FleetLink::EndTurn(uint64_t runs) {
  if (is_alone()) return;
  notes_.turns[notes_.turn_count % FleetNotes::kTurnCapacity] = {
      state_.fuzzed_seed, static_cast<uint32_t>(runs),
      std::exchange(has_solved_, false)};
  ++notes_.turn_count;
}

void FleetLink::NoteIndirectCalls(const KnownProgram& program) {
  const auto& calls = program.indirect_calls();
  while (!is_alone() && notes_.call_count <
                            std::min(calls.size(), FleetNotes::kCallCapacity)) {
    const auto [caller, callee] = calls[notes_.call_count];
    notes_.indirect_calls[notes_.call_count] = {caller, callee};
    ++notes_.call_count;
  }
}

}  // namespace cerebro
