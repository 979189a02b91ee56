#ifndef CEREBRO_ENGINE_DETECT_ALLOC_CALL_FAILER_H_
#define CEREBRO_ENGINE_DETECT_ALLOC_CALL_FAILER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/detect/symbols.h"
#include "engine/detect/trials.h"

namespace cerebro {

// Which call of a run is made to fail.
struct Fault {
  enum How : uint8_t {
    kOnce,
    kShort,       // A read or a write does half of its work.
    kFromThenOn,  // The library's later calls of that kind fail too.
  };

  static Fault Of(const Trailer& trailer);
  Trailer AsTrailer() const {
    return {Trailer::kAlloc, {how, nth, call, build}};
  }

  How how;
  uint64_t nth;   // Among the calls of that name, from 0.
  uint64_t call;  // Context::name.
  uint64_t build = BuildStamp();
};

// The trials of -detect=alloc.
class CallFailer : private Tamperer, private fuzzer::Witness {
 public:
  // The calls that a run has made in one context.
  struct Site {
    const Context* context;
    TappedCall::Kind kind;
    std::vector<uint32_t> nths;  // For Fault::nth.
  };

  explicit CallFailer(Trials& trials)
      : Tamperer(/*sees_blocks=*/false), trials_(trials) {}

  // Runs the input as it is. The result lasts until the next census.
  const std::vector<Site>& TakeCensus(absl::string_view body);
  // Of the last census; null if it had no such call.
  const Site* SiteOf(const Fault& fault) const;

  // Whether the call is the library's, and that is not known to give up for it.
  bool MayFail(const Site& site);
  // Whether such a failure has often ended workers, and so most likely shows
  // only a known bug.
  bool IsFatal(const Site& site, Fault::How how) const;

  // For the input of the last census.
  void Fail(absl::string_view body, const Fault& fault);

  // Fails that call, and then each other of its name, since the input may have
  // been cut. If another build has none, it takes those that are most alike.
  void Replay(absl::string_view body, Fault fault);

 private:
  void OnRunBegin() override;
  Fate OnCall(const TappedCall& call) override;
  uint64_t Fingerprint() const override;
  void Testify(fuzzer::LineWriter write) override;
  bool Excuses(int signal) override;
  void OnEnding(Ending ending) override;

  Fate Strike(const TappedCall& call, const Context& context);

  Trials& trials_;
  std::vector<Site> sites_;
  absl::flat_hash_map<uint64_t, size_t> sites_by_id_;
  absl::flat_hash_map<uint64_t, uint32_t> counts_by_name_;
  int64_t census_micros_ = 0;

  // These are of the run in progress.
  const Fault* fault_ = nullptr;  // Null in a census.
  uint64_t namesakes_ = 0;
  const Context* failed_ = nullptr;
  TappedCall failed_call_ = {};
  size_t old_size_ = 0;  // Of a realloc().
  std::vector<uintptr_t> failed_stack_;
  uint64_t later_calls_ = 0;
  uint64_t later_failures_ = 0;
  bool has_given_up_ = false;  // For the one failure.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_ALLOC_CALL_FAILER_H_
