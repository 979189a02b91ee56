#include "engine/program/loop/loop.h"

#include <alloca.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <cstdio>

#include "analyzer/lines/libdw.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/crash_handlers.h"
#include "engine/feedback/raw_counters.h"
#include "engine/program/libc.h"
#include "engine/program/loop/kernel_state.h"
#include "engine/program/main_call.h"

extern "C" __attribute__((weak)) void __asan_handle_no_return();

namespace cerebro::program {
namespace {

// The engine's frames lie above those of a program that is suspended.
constexpr size_t kEngineStackBytes = size_t{1} << 20;

// ASan's would clear the red zones of frames that live on.
void (*jump)(jmp_buf, int);

uintptr_t Frame(void* address) { return reinterpret_cast<uintptr_t>(address); }

}  // namespace

Loop::Loop(const Setting& setting)
    : setting_(setting), engine_frame_(Frame(__builtin_frame_address(0))) {
  active_ = this;
  setting.stub.await_input = AwaitInput;
  jump = FindInLibc<void(jmp_buf, int)>("_longjmp");
  if (!WatchKernelState([](const char* deed) {
        active_->deed_ = deed;
        Leave();
      })) {
    setting.facts.StopLooping("libc cannot be patched");
  }
  StartPacing(setting.facts, setting.channel, &setting.stub.borders, [] {
    active_->end_.is_cut_short = true;
    Leave();
  });
}

bool Loop::Prepare() {
  Libraries::AllocateThreadData(&active_);
  if (libdw.begin != nullptr)
    Libraries::AllocateThreadData(reinterpret_cast<void*>(libdw.begin));
  setting_.libraries.Settle();
  setting_.streams.Settle();
  snapshot_.reset();
  std::optional<std::vector<Region>> regions =
      FindVariables(setting_.stub.borders);
  if (!regions) {
    setting_.facts.StopLooping("the program's variables cannot be found");
    return false;
  }
  if (const std::optional<Region> heap = heap_.Prepare())
    regions->push_back(*heap);
  snapshot_.emplace(*regions);
  return true;
}

std::optional<RunEnd> Loop::Run(const RunRequest& request) {
  deed_ = nullptr;
  // The engine has loaded a library, which a snapshot must not undo.
  if (setting_.libraries.HaveChanged() && is_suspended_)
    fuzzer::EndWorker(Ending::kGaveUp);
  if ((!snapshot_ || setting_.libraries.HaveChanged()) && !Prepare())
    return std::nullopt;
  setting_.streams.Connect(request.output);
  if (is_suspended_) {
    __fpurge(stdin);
    clearerr(stdin);
  }
  heap_.Watch();
  BeginPacedRun(request.pace);
  if (_setjmp(engine_) == 0) {
    if (!std::exchange(is_suspended_, false)) Start(request.has_clean_stack);
    jump(program_, 1);
  }
  LeaveMain();
  end_.stack_depth = StackDepth();
  if (setting_.libraries.HaveChanged()) {
    setting_.libraries.NoteNew();
    fuzzer::EndWorker(Ending::kGaveUp);
  }
  is_suspended_ ? heap_.StopWatching() : Undo();
  return deed_ == nullptr ? std::optional(end_) : std::nullopt;
}

[[gnu::noinline]] void Loop::Start(bool has_clean_stack) {
  round_ = 0;
  end_ = {};
  if (setting_.stub.has_afl_loop) {
    void* const gap = alloca(Frame(__builtin_frame_address(0)) -
                             (engine_frame_ - kEngineStackBytes));
    asm volatile("" : : "r"(gap) : "memory");
  }
  CallMain(
      [](int code) {
        active_->end_.exit_code = code;
        Leave();
      },
      has_clean_stack);
}

void Loop::Leave() {
  CallIfLinked(__asan_handle_no_return);
  jump(active_->engine_, 1);
  __builtin_unreachable();
}

// What the harness does before its loop is no input's coverage.
void Loop::AwaitInput(unsigned rounds) {
  Loop& loop = *active_;
  if (loop.round_++ == 0) {
    ClearCounters();
  } else {
    fflush(stdout);
    if (loop.round_ > rounds) Leave();
    loop.is_suspended_ = true;
    if (_setjmp(loop.program_) == 0) jump(loop.engine_, 1);
    is_in_main = true;
  }
  ResetStackDepth();
}

void Loop::Undo() {
  const bool is_undone = heap_.Release();
  RestoreKernelState();
  setting_.streams.CloseOthers();
  snapshot_->Restore();
  [[maybe_unused]] const int ignored = fchdir(setting_.folder.descriptor());
  if (!is_undone)
    setting_.facts.StopLooping(
        "the program frees what a library's constructor has allocated");
}

}  // namespace cerebro::program
