#include "engine/exec/traps.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "engine/exec/sanitizer.h"

namespace cerebro {
namespace {

Traps* active;

uintptr_t AddressOf(const Operand& operand, const mcontext_t& machine) {
  if (operand.kind != Operand::kMemory) return 0;
  const int64_t index =
      operand.index >= 0 ? GeneralRegister(machine, operand.index) : 0;
  return operand.value +
         (operand.base >= 0 ? GeneralRegister(machine, operand.base) : 0) +
         (operand.has_narrow_index ? static_cast<int32_t>(index) : index) *
             operand.scale;
}

// Zero is the only immediate that a float is compared with.
double FloatIn(const Operand& operand, const mcontext_t& machine) {
  if (operand.kind == Operand::kImmediate) return 0;
  const uintptr_t address = operand.kind == Operand::kVector
                                ? VectorRegister(machine, operand.base)
                                : AddressOf(operand, machine);
  return operand.size == sizeof(float) ? ReadAt<float>(address)
                                       : ReadAt<double>(address);
}

}  // namespace

const char* Traps::WhyNot() {
  // Not by its symbol, which an older glibc lacks.
  static const char* const has_had_no_thread = [] {
    const void* found = dlsym(RTLD_DEFAULT, "__libc_single_threaded");
    if (found == nullptr) dlerror();  // Or the target would see the failure.
    return static_cast<const char*>(found);
  }();
  if (has_had_no_thread == nullptr)
    return "glibc before 2.32 does not tell whether there has been a thread";
  if (__tsan_acquire != nullptr) return "TSan wraps SIGTRAP";
  if (*has_had_no_thread == 0)
    return "the target has had a thread, which may block SIGTRAP";
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, SIGTRAP) != 0 ? "SIGTRAP is blocked" : nullptr;
}

Traps::Traps(absl::Span<const Instruction> sites, uint32_t hits_per_site)
    : instructions_(sites), hits_per_site_(hits_per_site) {
  const auto page_size = static_cast<uintptr_t>(getpagesize());
  uintptr_t last_page = 0;
  bool is_writable = false;
  for (const Instruction& site : sites) {
    const uintptr_t first = site.address & -page_size;
    if (const uintptr_t page = (site.address + site.size) & -page_size;
        page != last_page) {
      last_page = page;
      is_writable =
          mprotect(reinterpret_cast<void*>(first), page + page_size - first,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
    }
    sites_.push_back({ReadAt<CodeUnit>(site.address), is_writable, 0});
  }
  active = this;
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &action, &old_action_);
}

Traps::~Traps() {
  EndStep();
  for (size_t site = 0; site < sites_.size(); ++site) Set(site, false);
  sigaction(SIGTRAP, &old_action_, nullptr);
  active = nullptr;
}

void Traps::Set(size_t site, bool is_on) {
  const uintptr_t address = instructions_[site].address;
  const CodeUnit unit = is_on ? kBreakpoint : sites_[site].covered;
  if (sites_[site].is_writable && ReadAt<CodeUnit>(address) != unit)
    WriteCode(address, unit);
}

uintptr_t Traps::StepAddress() const {
  if (stepped_site_ == SIZE_MAX) return 0;
  const Instruction& site = instructions_[stepped_site_];
  return site.address + site.size;
}

void Traps::EndStep() {
  if (stepped_site_ == SIZE_MAX) return;
  WriteCode(StepAddress(), covered_by_step_);
  Set(stepped_site_, true);
  stepped_site_ = SIZE_MAX;
}

void Traps::Arm() {
  EndStep();
  hit_count_ = 0;
  for (size_t site = 0; site < sites_.size(); ++site) {
    sites_[site].hits = 0;
    Set(site, true);
  }
}

void Traps::OnSignal(int number, siginfo_t*, void* context) {
  Traps& traps = *active;
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  const uintptr_t pc = BreakpointAddress(machine);
  const bool ends_step = pc == traps.StepAddress();
  traps.EndStep();
  if (ends_step) return ResumeAt(pc, machine);
  const Instruction* found =
      std::lower_bound(traps.instructions_.begin(), traps.instructions_.end(),
                       pc, [](const Instruction& it, uintptr_t address) {
                         return it.address < address;
                       });
  if (found == traps.instructions_.end() || found->address != pc) {
    // The target's own, which is delivered once this handler has returned.
    for (size_t site = 0; site < traps.sites_.size(); ++site)
      traps.Set(site, false);
    sigaction(number, &traps.old_action_, nullptr);
    raise(number);
    return;
  }
  const auto site = static_cast<uint32_t>(found - traps.instructions_.begin());
  traps.Set(site, false);
  ResumeAt(pc, machine);
  if (traps.hit_count_ == kMaxHits) return;

  Hit& hit = traps.hits_[traps.hit_count_++];
  hit = {site, AddressOf(found->operands[1], machine), {}};
  for (int i = 0; i < 2 && found->kind == Instruction::kCompareFloats; ++i)
    hit.operands[i] = FloatIn(found->operands[i], machine);
  if (++traps.sites_[site].hits < traps.hits_per_site_) {
    traps.stepped_site_ = site;
    traps.covered_by_step_ = ReadAt<CodeUnit>(traps.StepAddress());
    WriteCode(traps.StepAddress(), kBreakpoint);
  }
}

}  // namespace cerebro
