// A target with no bug, and the awkward habit that $HABIT names. It aborts if
// the engine gets in the way. It may be linked in, or be a shared library.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <stdexcept>
#include <string_view>

namespace {

std::string_view input;
volatile int sink;
std::atomic<long> ticks;

void Require(bool holds) {
  if (!holds) abort();
}

bool Is(const char* habit) { return strcmp(getenv("HABIT"), habit) == 0; }

// Has compares of integers and floats, and loads from a table.
__attribute__((noinline)) void Work() {
  static const uint8_t kClass[256] = {0, 1, 2, 3, 4, 5};
  int sum = 0;
  for (const uint8_t byte : input.substr(0, 16)) sum += kClass[byte];
  if (sum == 9) sink = 1;
  if (static_cast<float>(sum) * 1.5F == 9999.F) sink = 2;
}

void Tick(int) { ++ticks; }

void AwaitTick() {
  static bool has_ticked;
  for (const long start = ticks; !has_ticked && ticks == start;) sched_yield();
  has_ticked = true;
}

void StartThread(void* (*work)(void*)) {
  pthread_t thread;
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_detach(thread);
}

void Reload() {
  void* const plugin = dlopen(getenv("PLUGIN"), RTLD_LAZY);
  Require(plugin != nullptr);
  reinterpret_cast<int (*)(size_t)>(dlsym(plugin, "Plugin"))(ticks++);
  usleep(Is("dlclose") ? 0 : 300);
  dlclose(plugin);
}

int StatusOfChild(void (*work)()) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

// What is set up before main(), and lasts until the exit.
struct Lifetime {
  Lifetime() noexcept {
    signal(SIGVTALRM, Tick);
    if (Is("interval_timer")) {
      const itimerval every = {{0, 1000}, {0, 1000}};
      setitimer(ITIMER_VIRTUAL, &every, nullptr);
    } else if (Is("posix_timer")) {
      sigevent event = {};
      event.sigev_signo = SIGVTALRM;
      timer_t timer;
      timer_create(CLOCK_MONOTONIC, &event, &timer);
      const itimerspec every = {{0, 1000000}, {0, 1000000}};
      timer_settime(timer, 0, &every, nullptr);
    } else if (Is("thread")) {
      StartThread([](void*) -> void* {
        for (;; usleep(1000)) ++ticks;
      });
    } else if (Is("helper_process")) {
      helper = fork();
      if (helper == 0) _exit(0);
    } else if (Is("scratch_path") || Is("scratch_file") || Is("owned_path")) {
      file = mkstemp(path);
      if (!Is("scratch_file")) close(file);
    }
  }
  ~Lifetime() { unlink(path); }

  const pid_t owner = getpid();
  pid_t helper = 0;
  char path[16] = "scratchXXXXXX";
  int file = -1;
} lifetime;

void WriteAndReadBack(int file) {
  const pid_t own = getpid();
  pid_t read = 0;
  Require(pwrite(file, &own, sizeof(own), 0) > 0);
  sched_yield();
  Require(pread(file, &read, sizeof(read), 0) > 0 && read == own);
}

// As a crash-recovery guard does.
void GuardAgainstTraps() {
  struct sigaction guard = {};
  struct sigaction old = {};
  guard.sa_handler = [](int) { abort(); };
  sigaction(SIGTRAP, &guard, &old);
  Work();
  sigaction(SIGTRAP, &old, nullptr);
}

void BlockSignals() {
  sigset_t all;
  sigset_t old;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &old);
  Work();
  sigprocmask(SIG_SETMASK, &old, nullptr);
}

// As a collector's write barrier does.
void RecoverFromAFault() {
  static sigjmp_buf recovery;
  static auto* const page = static_cast<volatile char*>(
      mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const auto old = signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });
  if (sigsetjmp(recovery, 1) == 0) *page = 1;
  signal(SIGSEGV, old);
}

void RunOnASmallFiber() {
  constexpr size_t kPage = 4096;
  static auto* const pages = static_cast<char*>(
      mmap(nullptr, 4 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + 3 * kPage, kPage, PROT_READ | PROT_WRITE);
  static ucontext_t caller;
  static ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {pages + 3 * kPage, 0, 1536};
  fiber.uc_link = &caller;
  makecontext(
      &fiber,
      [] {
        for (int i = 0; i < 6000; ++i) {
          if (sink == 77) sink = 1;
        }
      },
      0);
  swapcontext(&caller, &fiber);
}

// It touches a few MB at a time, and holds 600.
void HoldSparseBlocks() {
  constexpr size_t kSize = 4 << 20;
  static char* volatile tables[150];
  static int runs;
  if (input.empty() || ++runs > 2) return;
  for (auto& table : tables) {
    char* volatile scratch = static_cast<char*>(malloc(kSize));
    memset(scratch, 1, kSize);
    free(scratch);
    (table = static_cast<char*>(calloc(kSize, 1)))[0] = 1;
  }
  for (auto& table : tables) free(table);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  input = {reinterpret_cast<const char*>(data), size};
  Work();
  if (Is("interval_timer") || Is("posix_timer") || Is("thread")) AwaitTick();
  if (Is("process_number")) Require(getpid() == lifetime.owner);
  if (Is("helper_process") && lifetime.helper > 0) {
    Require(waitpid(lifetime.helper, nullptr, 0) == lifetime.helper);
    lifetime.helper = 0;
  }
  if (Is("owned_path")) Require(access(lifetime.path, W_OK) == 0);
  if (Is("scratch_file")) WriteAndReadBack(lifetime.file);
  if (Is("scratch_path")) {
    const int file = open(lifetime.path, O_RDWR);
    WriteAndReadBack(file);
    close(file);
  }
  if (Is("trap_guard")) GuardAgainstTraps();
  if (Is("own_traps")) {
    signal(SIGTRAP, Tick);
    raise(SIGTRAP);
    Work();
  }
  if (Is("blocked_signals")) BlockSignals();
  if (Is("handled_fault")) RecoverFromAFault();
  if (Is("small_fiber")) RunOnASmallFiber();
  if (Is("caught_exception")) {
    try {
      throw std::runtime_error("bad input");
    } catch (const std::exception&) {
      Work();
    }
  }
  if (Is("child_with_default_signals") && size == 1) {
    const int status = StatusOfChild([] {
      for (int number = 1; number < 32; ++number) signal(number, SIG_DFL);
      Work();
    });
    Require(status == 0);
  }
  if (Is("child_that_exits") && size == 1)
    Require(StatusOfChild([] { _exit(3); }) != 0);
  if (Is("child_that_is_killed") && size == 1) {
    const pid_t child = fork();
    if (child == 0) {
      for (;;) pause();
    }
    kill(child, SIGABRT);
    waitpid(child, nullptr, 0);
  }
  if (Is("dlclose")) Reload();
  static bool has_reloader;
  if (Is("dlclose_on_a_thread") && !has_reloader) {
    has_reloader = true;
    StartThread([](void*) -> void* {
      for (;; usleep(300)) Reload();
    });
  }
  if (Is("sparse_blocks")) HoldSparseBlocks();
  return 0;
}
