// What a target may do to its process, by name. None of it counts as coverage.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct Action {
  const char* name;
  void (*run)(void);
};

#define UNSEEN __attribute__((no_sanitize("coverage"), noinline, optnone))
// The linker gathers the section into one table.
#define ACTION(name)                                     \
  UNSEEN void act_##name(void);                          \
  __attribute__((section("actions"), used, aligned(16))) \
  const struct Action row_##name = {#name, act_##name};  \
  void act_##name(void)

extern const struct Action __start_actions[], __stop_actions[];

static const uint8_t* input;
static size_t input_size;
static void* volatile block;
static volatile int number;
static int requests[2], replies[2];

static void* ThreadMain(void* action) {
  ((void (*)(void))action)();
  return NULL;
}

static pthread_t StartThread(void (*action)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, ThreadMain, (void*)action);
  return thread;
}

static void OnThread(void (*action)(void)) {
  pthread_join(StartThread(action), NULL);
}

static void OwnHandler(int signal) {
  (void)!write(2, "own handler\n", 12);
  _exit(signal);
}

// Failures.

ACTION(abort) { abort(); }
ACTION(trap) { __builtin_trap(); }
ACTION(segv) { *(volatile int*)block = 1; }
ACTION(bus) { raise(SIGBUS); }
ACTION(fpe) { raise(SIGFPE); }
ACTION(breakpoint) { raise(SIGTRAP); }
ACTION(kill) { raise(SIGKILL); }
ACTION(exit) { exit(0); }
ACTION(raw_exit) { _exit(0); }
ACTION(quick_exit) { quick_exit(0); }
ACTION(exec) { execlp("true", "true", NULL); }
ACTION(end_thread) { pthread_exit(NULL); }
ACTION(overwrite) { *(uint8_t*)input ^= 1; }
ACTION(write_behind) { ((uint8_t*)input)[input_size + 9] = 1; }
ACTION(overread) { number = input[input_size]; }
ACTION(overflow_int) { number = INT32_MAX - number + (int)input_size; }
ACTION(bad_compare) { number = memcmp(block, input, input_size); }
ACTION(uninitialized) {
  int* fresh = malloc(sizeof(int));
  if (*fresh == 7) number = 1;
  free(fresh);
}
ACTION(leak) {
  for (int i = 0; i < 20; ++i) block = malloc(40);
  block = NULL;
}
ACTION(leak_once) {
  if (number++ == 0) act_leak();
}
ACTION(count) { ++number; }
// Relaxed, so that TSan sees no order between the two counts.
static int has_counted;
ACTION(count_and_tell) {
  act_count();
  __atomic_store_n(&has_counted, 1, __ATOMIC_RELAXED);
}
ACTION(race) {
  const pthread_t other = StartThread(act_count_and_tell);
  while (!__atomic_load_n(&has_counted, __ATOMIC_RELAXED)) sched_yield();
  act_count();
  pthread_join(other, NULL);
}
ACTION(recurse) {
  volatile char frame[512];
  frame[0] = 1;
  if (frame[0]) act_recurse();
}
ACTION(smash_stack) { memset((char*)__builtin_frame_address(0), 0x41, 2048); }
ACTION(double_free) {
  block = malloc(5000);
  void* guard = malloc(5000);
  free(block);
  free(block);
  free(guard);
}
ACTION(hang) {
  for (;;) number = 0;
}
ACTION(announced_hang) {
  fputs("hanging\n", stderr);
  for (;;) pause();
}
ACTION(deaf_hang) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  act_announced_hang();
}
ACTION(big_malloc) {
  block = malloc(300 << 20);
  free(block);
}
ACTION(big_calloc) {
  block = calloc(300, 1 << 20);
  free(block);
}
ACTION(big_realloc) {
  block = realloc(malloc(1), 300 << 20);
  free(block);
}
ACTION(spike) {
  void* memory = mmap(NULL, 150 << 20, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  munmap(memory, 150 << 20);
}
ACTION(hog) {
  block = mmap(NULL, 150 << 20, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  for (;;) pause();
}
ACTION(big_file) {
  const struct rlimit limit = {1 << 20, 1 << 20};
  setrlimit(RLIMIT_FSIZE, &limit);
  (void)!pwrite(fileno(tmpfile()), "x", 1, 2 << 20);
}
ACTION(thread_abort) { OnThread(act_abort); }
ACTION(thread_recurse) { OnThread(act_recurse); }
ACTION(thread_exit) { OnThread(act_exit); }

// Sabotage that is no failure in itself.

ACTION(close_others) {
  for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
}
ACTION(close_all) {
  for (int descriptor = 0; descriptor < 1024; ++descriptor) close(descriptor);
}
ACTION(use_up_descriptors) {
  const struct rlimit none = {0, 0};
  setrlimit(RLIMIT_NOFILE, &none);
}
ACTION(leave_directory) {
  if (chdir("elsewhere") != 0 && errno != ENOENT) abort();
}
ACTION(reset_handlers) {
  for (int i = 1; i <= SIGRTMAX; ++i) signal(i, SIG_DFL);
}
ACTION(ignore_signals) {
  for (int i = 1; i <= SIGRTMAX; ++i) signal(i, SIG_IGN);
}
ACTION(own_handler) { signal(SIGABRT, OwnHandler); }
ACTION(remove_artifact_folder) { rmdir("found"); }

// Healthy behaviour.

UNSEEN static void WaitForGo(void) {
  while (access("go", F_OK) != 0) usleep(1000);
}

ACTION(talk) {
  puts("said on stdout");
  fflush(stdout);
  fputs("said on stderr\n", stderr);
}
ACTION(mark) { close(creat("running", 0666)); }
// Stands still, with no lock taken, from the file "hold" until the file "go".
ACTION(hold_on_request) {
  if (access("hold", F_OK) != 0) return;
  close(creat("held", 0666));
  WaitForGo();
}
ACTION(idle) {
  for (;;) pause();
}
ACTION(serve) {
  for (char byte; read(requests[0], &byte, 1) == 1;) {
    (void)!write(replies[1], &byte, 1);
  }
}
ACTION(start_thread) {
  if (pipe(requests) == 0 && pipe(replies) == 0) StartThread(act_serve);
}
ACTION(ask_thread) {
  char byte = 0;
  if (write(requests[1], &byte, 1) + read(replies[0], &byte, 1) != 2) abort();
}
ACTION(brief_thread) { OnThread(act_count); }
ACTION(nap) {
  const struct timespec time = {1, 500000000};
  if (nanosleep(&time, NULL) != 0) abort();
}
ACTION(slow_exit) { atexit(act_nap); }
ACTION(await_file) {
  fputs("waiting\n", stderr);
  WaitForGo();
}
ACTION(cache) {
  static void* blocks[4096];
  blocks[number++ % 4096] = malloc(8);
}
ACTION(exiting_children) {
  void (*const endings[])(void) = {act_exit, act_raw_exit, act_big_malloc};
  for (size_t i = 0; i < sizeof(endings) / sizeof(endings[0]); ++i) {
    if (fork() == 0) {
      endings[i]();
      return;  // Into the engine.
    }
    wait(NULL);
  }
}
ACTION(expect_no_children) {
  if (waitpid(-1, NULL, WNOHANG) != -1) abort();
}
// Bounded compares of text that ends with its page and has no terminator.
ACTION(compare_at_page_end) {
  static char* end;
  if (end == NULL) {
    end = (char*)mmap(NULL, 8192, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
          4096;
    memset(end - 4096, 'x', 4096);
    mprotect(end, 4096, PROT_NONE);
  }
  number = (strncmp(end - 2, "a longer word", 13) == 0) +
           (strncasecmp("a longer word", end - 2, 13) == 0) +
           (memmem(end - 3, 3, "xy", 2) != NULL);
}

// Does the actions that `names` lists, with commas between them.
UNSEEN void Act(const char* names, size_t length, const uint8_t* data,
                size_t size) {
  input = data;
  input_size = size;
  for (size_t at = 0; at < length; ++at) {
    for (const struct Action* row = __start_actions; row < __stop_actions;
         ++row) {
      const char* name = row->name;
      size_t end = at;
      while (end < length && *name != 0 && names[end] == *name) ++end, ++name;
      if (*name == 0 && (end == length || names[end] == ',')) {
        row->run();
      }
    }
    while (at < length && names[at] != ',') ++at;
  }
}
