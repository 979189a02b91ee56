#include "engine/exec/traps.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "analyzer/binary/machine_code.h"
#include "engine/exec/sanitizer.h"

extern "C" __attribute__((weak)) char __libc_single_threaded;

namespace cerebro {
namespace {

constexpr uint8_t kBreakpoint = 0xCC;

Traps* active;

#if defined(__x86_64__)

constexpr greg_t kSingleStep = 0x100;

uintptr_t AddressOf(const Operand& operand, const mcontext_t& machine) {
  return operand.value + (operand.base >= 0 ? machine.gregs[operand.base] : 0) +
         (operand.index >= 0 ? machine.gregs[operand.index] * operand.scale
                             : 0);
}

double FloatAt(uintptr_t address, size_t size) {
  return size == sizeof(float) ? ReadAt<float>(address)
                               : ReadAt<double>(address);
}

#endif

}  // namespace

bool Traps::CanSet() {
  sigset_t blocked;
  return kCanReadMachineCode && &__libc_single_threaded != nullptr &&
         __libc_single_threaded != 0 && __tsan_acquire == nullptr &&
         sigprocmask(SIG_BLOCK, nullptr, &blocked) == 0 &&
         sigismember(&blocked, SIGTRAP) == 0;
}

Traps::Traps(absl::Span<const Instruction> sites, uint32_t hits_per_site)
    : instructions_(sites), hits_per_site_(hits_per_site) {
  const auto page_size = static_cast<uintptr_t>(getpagesize());
  uintptr_t last_page = 0;
  bool is_writable = false;
  for (const Instruction& site : sites) {
    if (const uintptr_t page = site.address & -page_size; page != last_page) {
      is_writable =
          mprotect(reinterpret_cast<void*>(last_page = page), page_size,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
    }
    sites_.push_back({is_writable ? ReadAt<uint8_t>(site.address) : uint8_t{0},
                      is_writable, 0});
  }
  active = this;
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &action, &old_action_);
}

Traps::~Traps() {
  for (size_t site = 0; site < sites_.size(); ++site) Set(site, false);
  sigaction(SIGTRAP, &old_action_, nullptr);
  active = nullptr;
}

void Traps::Set(size_t site, bool is_on) {
  auto* code = reinterpret_cast<volatile uint8_t*>(instructions_[site].address);
  const uint8_t byte = is_on ? kBreakpoint : sites_[site].opcode;
  if (sites_[site].is_writable && *code != byte) *code = byte;
}

void Traps::Arm() {
  hit_count_ = 0;
  for (size_t site = 0; site < sites_.size(); ++site) {
    sites_[site].hits = 0;
    Set(site, true);
  }
}

#if defined(__x86_64__)

// A site's instruction runs with its breakpoint off, in a single step.
void Traps::OnSignal(int number, siginfo_t*, void* context) {
  Traps& traps = *active;
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  if ((machine.gregs[REG_EFL] & kSingleStep) != 0 &&
      traps.stepped_site_ != SIZE_MAX) {
    machine.gregs[REG_EFL] &= ~kSingleStep;
    traps.Set(traps.stepped_site_, true);
    traps.stepped_site_ = SIZE_MAX;
    return;
  }
  const uintptr_t pc = machine.gregs[REG_RIP] - 1;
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
  machine.gregs[REG_RIP] = pc;
  if (traps.hit_count_ == kMaxHits) return;

  Hit& hit = traps.hits_[traps.hit_count_++];
  hit = {site, AddressOf(found->operands[1], machine), {}};
  for (int i = 0; i < 2 && found->kind == Instruction::kCompareFloats; ++i) {
    const Operand& operand = found->operands[i];
    hit.operands[i] = FloatAt(
        operand.kind == Operand::kVector
            ? reinterpret_cast<uintptr_t>(&machine.fpregs->_xmm[operand.base])
            : hit.address,
        operand.size);
  }
  if (++traps.sites_[site].hits < traps.hits_per_site_) {
    machine.gregs[REG_EFL] |= kSingleStep;
    traps.stepped_site_ = site;
  }
}

#else

void Traps::OnSignal(int, siginfo_t*, void*) {}

#endif

}  // namespace cerebro
