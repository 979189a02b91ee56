// Makes every engine pay for the same target work: a hash of the fuzzer's input
// picks the file of $FIXED_WORK_CORPUS that the harness runs. After
// $FIXED_WORK_WARM_UP_RUNS it times $FIXED_WORK_SECONDS of fuzzing and prints
// the rate. $FIXED_WORK_THREADS is a number of threads that only wait.
//
// Compiled without instrumentation, and linked with
// -Wl,--wrap=LLVMFuzzerTestOneInput.

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// While files are still new to it, an engine is busy storing their features:
// libFuzzer is then several times slower than it is for the rest of a campaign.
static const double kWarmUpSeconds = 0.5;

enum { kRunsPerClockRead = 64 };

typedef struct {
  uint8_t* data;
  size_t size;
} File;

static File* files;
static uint64_t file_count;

static struct {
  enum { kWarmingUp, kTiming, kReported } phase;
  double phase_start;
  uint64_t phase_runs;
  uint64_t warm_up_runs;
  double seconds_to_time;
} stopwatch;

int __real_LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

static _Noreturn void Fail(const char* problem, const char* subject) {
  fprintf(stderr, "fixed work: %s %s\n", problem, subject);
  exit(EXIT_FAILURE);
}

static double Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void CountRun(void) {
  if (++stopwatch.phase_runs % kRunsPerClockRead != 0) return;
  const double now = Now();
  const double elapsed = now - stopwatch.phase_start;
  if (stopwatch.phase == kWarmingUp && elapsed >= kWarmUpSeconds &&
      stopwatch.phase_runs >= stopwatch.warm_up_runs) {
    stopwatch.phase = kTiming;
    stopwatch.phase_start = now;
    stopwatch.phase_runs = 0;
  } else if (stopwatch.phase == kTiming &&
             elapsed >= stopwatch.seconds_to_time) {
    stopwatch.phase = kReported;
    fprintf(stderr, "fixed work: %.1f runs per second\n",
            (double)stopwatch.phase_runs / elapsed);
  }
}

static int IsVisible(const struct dirent* entry) {
  return entry->d_name[0] != '.';
}

static File Load(int directory, const char* name) {
  const int fd = openat(directory, name, O_RDONLY);
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0) Fail("cannot open", name);
  const File file = {malloc(status.st_size), status.st_size};
  if (read(fd, file.data, file.size) != status.st_size) {
    Fail("cannot read", name);
  }
  close(fd);
  return file;
}

static void* Idle(void* unused) {
  for (;;) pause();
}

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const char* path = getenv("FIXED_WORK_CORPUS");
  if (path == NULL) Fail("name a directory in", "FIXED_WORK_CORPUS");
  struct dirent** entries = NULL;
  const int count = scandir(path, &entries, IsVisible, alphasort);
  if (count <= 0) Fail("no files in", path);

  const int directory = open(path, O_RDONLY | O_DIRECTORY);
  files = calloc(count, sizeof(File));
  if (files == NULL) Fail("no memory for", path);
  for (int i = 0; i < count; ++i) {
    files[i] = Load(directory, entries[i]->d_name);
    free(entries[i]);
  }
  file_count = count;
  free(entries);
  close(directory);

  const char* threads = getenv("FIXED_WORK_THREADS");
  for (long i = threads == NULL ? 0 : strtol(threads, NULL, 10); i > 0; --i) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, Idle, NULL) != 0)
      Fail("cannot start", "a thread");
  }

  const char* seconds = getenv("FIXED_WORK_SECONDS");
  stopwatch.seconds_to_time = seconds == NULL ? 1 : strtod(seconds, NULL);
  const char* runs = getenv("FIXED_WORK_WARM_UP_RUNS");
  stopwatch.warm_up_runs = runs == NULL ? 0 : strtoull(runs, NULL, 10);
  stopwatch.phase_start = Now();
  return 0;
}

// Multiplies by 2^64 / phi and folds the halves of the product together.
static uint64_t Mix(uint64_t value) {
  const __uint128_t product = (__uint128_t)value * 0x9e3779b97f4a7c15;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Every byte counts, or an engine could keep to a cheap file by mutating the
// others. The words are mixed independently, so their multiplies overlap.
static uint64_t Hash(const uint8_t* data, size_t size) {
  uint64_t sum = Mix(size);
  size_t offset = 0;
  for (uint64_t word; offset + sizeof(word) <= size; offset += sizeof(word)) {
    memcpy(&word, data + offset, sizeof(word));
    sum += Mix(word + offset * 0xbf58476d1ce4e5b9);
  }
  uint64_t tail = 0;
  for (; offset < size; ++offset) tail = tail << 8 | data[offset];
  return Mix(Mix(sum) ^ tail);
}

int __wrap_LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  CountRun();
  const File* file = &files[(Hash(data, size) >> 32) * file_count >> 32];
  return __real_LLVMFuzzerTestOneInput(file->data, file->size);
}
