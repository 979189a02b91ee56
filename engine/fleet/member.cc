#include "engine/fleet/member.h"

#include <algorithm>
#include <utility>

#include "engine/base/clock.h"
#include "engine/base/random.h"
#include "engine/run_dir/snapshot.h"

namespace cerebro {

FleetMember::FleetMember(Channel& channel, SeedExchange* exchange)
    : channel_(channel),
      brief_(Mailbox::Of(channel).member),
      notes_(Mailbox::Of(channel).notes),
      exchange_(exchange) {
  if (is_alone()) return;
  for (std::string& path : Mailbox::Of(channel).Strings()) {
    failed_files_.insert(std::move(path));
  }
  if (!brief_.has_loaded_seeds) NoteLibraries();
}

void FleetMember::NoteLibraries() {
  std::string list;
  const std::vector<std::string> objects = InstrumentedObjects();
  for (size_t i = 1; i < objects.size(); ++i) list += objects[i] + '\0';
  if (list.size() > sizeof(notes_.libraries)) return;
  notes_.libraries_size = list.copy(notes_.libraries, list.size());
}

void FleetMember::Join(SearchState& state) const {
  const size_t seeds = state.corpus.size();
  if (is_alone() || brief_.length_limit == 0 || seeds == 0) return;
  state.length_limit = std::min<size_t>(
      state.max_length,
      std::max<size_t>(state.length_limit, brief_.length_limit));
  Random random(brief_.random_seed);
  for (size_t n = random.Below(seeds); n > 0; --n) state.scheduler.Next();
  // Of the seeds, a third each is solved as usual, without colouring, and not.
  for (SeedId id = 0; id < seeds; ++id) {
    const size_t way = random.Below(3);
    state.corpus.seed(id).solve_step = way == 1 ? 1 + random.Below(8) : 0;
    state.corpus.seed(id).is_solved = way == 2;
  }
}

void FleetMember::Publish(const SeedRecord& record) {
  if (is_alone()) return;
  exchange_->Publish(brief_.slot, record, [this] {
    channel_.WakeWatcher();
    SleepMicros(kMicrosPerMilli);
  });
}

void FleetMember::Receive(SearchState& state) {
  if (is_alone()) return;
  exchange_->ReceiveAsWorker(brief_.slot, [&state](SeedRecord& record) {
    // Its finder deletes the file, and studies its compares.
    record.details.owns_file = false;
    state.directory.MarkKnown({record.path, record.input.size()});
    const SearchState::Change change = state.Accept(std::move(record));
    if (change.kind == SearchState::Change::kAdded) {
      state.corpus.seed(change.seed).is_solved = true;
    }
  });
}

bool FleetMember::BeginFile(const std::string& path) {
  if (failed_files_.contains(path)) return false;
  brief_.running_file[path.copy(brief_.running_file, PATH_MAX - 1)] = '\0';
  brief_.fuzzed_seed = 0;
  return true;
}

void FleetMember::BeginTurn(absl::string_view seed, size_t length_limit) {
  if (is_alone()) return;
  ++brief_.turns;
  brief_.fuzzed_seed = ContentHash(seed);
  brief_.length_limit = length_limit;
}

void FleetMember::EndTurn(uint64_t runs) {
  if (is_alone()) return;
  notes_.turns[notes_.turn_count % MemberNotes::kTurnCapacity] = {
      brief_.fuzzed_seed, static_cast<uint32_t>(runs),
      std::exchange(has_solved_, false)};
  ++notes_.turn_count;
}

void FleetMember::NoteIndirectCalls(const KnownProgram& program) {
  const auto& calls = program.indirect_calls();
  while (!is_alone() &&
         notes_.call_count <
             std::min(calls.size(), MemberNotes::kCallCapacity)) {
    const auto [caller, callee] = calls[notes_.call_count];
    notes_.indirect_calls[notes_.call_count] = {caller, callee};
    ++notes_.call_count;
  }
}

}  // namespace cerebro
