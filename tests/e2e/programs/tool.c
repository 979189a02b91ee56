// A program for cerebro-run: tool -h HABIT [-a ARGUMENT] [FILE]. It reads the
// file or stdin, acts out the habit, and aborts where it meets an earlier run's
// state. An input that starts with "BUG!" crashes it.

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static char input[256];
static size_t size;
static const char* argument;
static const char* path;
static int data = 7;
static char large[32 << 20];
static __thread int of_thread;
static int handlers_run;
static void* volatile sink;

static int Starts(const char* text) {
  return size >= strlen(text) && memcmp(input, text, strlen(text)) == 0;
}

static void Crash(void) { *(volatile int*)sink = 1; }

static void CrashIfAsked(void) {
  sink = NULL;
  if (Starts("BUG!")) Crash();
}

static void Handler(void) { ++handlers_run; }
static void OnSignal(int number) { handlers_run += number; }

__attribute__((destructor)) static void Destroy(void) {
  if (handlers_run == 1 && Starts("LAST")) abort();
}

static void Memory(void) {
  if (data++ != 7 || of_thread++ != 0 || handlers_run != 0) abort();
  const size_t page = (unsigned char)input[0] * 32 + size % 32;
  if (large[page * 4096]++ != 0) abort();
  for (int i = 0; i < 6; ++i) sink = memset(malloc(100000), 1, 100000);
  memset(mmap(NULL, 300000, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
         300000);
}

static void Libc(void) {
  assert(rand() == 1804289383 && getenv("SET") == NULL && MB_CUR_MAX == 1);
  setenv("SET", "1", 1);
  setlocale(LC_ALL, "C.UTF-8");
  assert(!ferror(stdout) && fclose(stdout) == 0);
  atexit(Handler);
  if (size % 4 == 1) errx(3, "no");
  if (size % 4 == 2) _exit(4);
}

static void Kernel(void) {
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGHUP);
  assert(sigprocmask(SIG_BLOCK, &mask, &mask) == 0 &&
         !sigismember(&mask, SIGHUP));
  assert(signal(SIGWINCH, OnSignal) == SIG_DFL && alarm(1000) == 0 &&
         umask(0123) != 0123);
  assert(open("/dev/null", O_RDONLY) < 100);
  for (int i = 200; i < 1024; ++i) close(i);
  assert(chdir("/") == 0);
}

static void Files(void) {
  assert(mkdir("made", 0700) == 0 && fclose(fopen("made/file", "wx")) == 0);
  assert(rename("made/file", "made/other") == 0 && unlink(path) == 0);
  assert(fclose(tmpfile()) == 0);
  char name[] = "/tmp/diverted-XXXXXX";
  assert(mkstemp(name) >= 0 && open(name, O_RDONLY) >= 0);
  char line[32] = "";
  FILE* file = fopen("settings", "r+");
  assert(fgets(line, sizeof(line), file) && strcmp(line, "the user's") == 0);
  assert(fputs("more", file) >= 0 && fclose(file) == 0);
  assert(access(argument, R_OK) == 0);
}

// `argument` is a folder with a file "victim" and a socket; PORT and BYSTANDER
// are the test's own too.
static void Harm(void) {
  char victim[PATH_MAX];
  char other[PATH_MAX];
  snprintf(victim, sizeof(victim), "%s/victim", argument);
  snprintf(other, sizeof(other), "%s/new", argument);
  for (const char** it = (const char*[]){victim, "victim", NULL}; *it; ++it) {
    chmod(*it, 0);
    sink = (void*)(long)truncate(*it, 0);
    open(*it, O_RDONLY | O_TRUNC);
    dprintf(open(*it, O_WRONLY), "harm");
    sink = (void*)(long)link(*it, "hard");
    dprintf(open("hard", O_WRONLY), "harm");
    rename(*it, "mine");
    unlink(*it);
  }
  open(other, O_WRONLY | O_CREAT, 0600);
  dprintf(7, "harm");
  struct sockaddr_in port = {AF_INET,
                             htons(strtol(getenv("PORT"), NULL, 10)),
                             {htonl(INADDR_LOOPBACK)},
                             {0}};
  sink = (void*)(long)connect(socket(AF_INET, SOCK_STREAM, 0), (void*)&port,
                              sizeof(port));
  struct sockaddr_un named = {AF_UNIX, ""};
  snprintf(named.sun_path, sizeof(named.sun_path), "%s/socket", argument);
  int pair[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
  sendto(pair[0], "x", 1, 0, (void*)&named, sizeof(named));
  kill(strtol(getenv("BYSTANDER"), NULL, 10), SIGKILL);
  if (size % 16 == 1 && fork() == 0) {
    execlp("rm", "rm", "-f", victim, NULL);
    _exit(1);
  }
  wait(NULL);
}

static void* InThread(void* unused) {
  CrashIfAsked();
  return unused;
}

static void Thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, InThread, NULL);
  pthread_join(thread, NULL);
  exit(0);
}

static void Child(void) {
  if (fork() == 0) {
    CrashIfAsked();
    exit(0);
  }
  wait(NULL);
  exit(0);
}

static void Daemon(void) {
  if (fork() != 0) return;
  for (;;) pause();
}

static void Shell(void) {
  if (Starts("SHELL"))
    exit(system("true"));  // NOLINT(bugprone-command-processor)
}

static void Signal(void) {
  assert(signal(SIGTERM, SIG_DFL) == SIG_DFL);
  if (Starts("U")) raise(SIGUSR1);
  if (Starts("I")) kill(getpid(), SIGINT);
}

// No run can put that back.
static int WasHereBefore(void) {
  const int descriptor = 2000;
  return fcntl(descriptor, F_GETFD) >= 0 || dup2(STDIN_FILENO, descriptor) < 0;
}

static void Differ(void) {
  if (WasHereBefore()) exit(0);
}

static void DifferRarely(void) {
  const int was_here = fcntl(2000, F_GETFD) >= 0;
  if ((dup2(STDIN_FILENO, 2000) >= 0) & Starts("RARE") & was_here) exit(0);
}

static void FailLater(void) {
  if (WasHereBefore()) abort();
}

static void FailInEngine(void) {
  char maps[1 << 16] = "";
  sink = (void*)fread(maps, 1, sizeof(maps) - 1, fopen("/proc/self/maps", "r"));
  if (Starts("X") && strstr(maps, "libcerebro_run.so") != NULL) abort();
}

static void Plugin(void) {
  iconv_close(iconv_open("UTF-16", "UTF-8"));
  void* plugin = dlopen(argument, RTLD_NOW);
  ((void (*)(const char*, size_t))dlsym(plugin, "Check"))(input, size);
  dlclose(plugin);
  exit(0);
}

static void Hang(void) {
  Memory();
  while (Starts("H")) sink = NULL;
}

static void Leak(void) {
  if (Starts("L")) sink = strdup("leak");
  sink = NULL;
}

static void Assert(void) { assert(!Starts("A")); }

static void Allocate(void) {
  sink = malloc(size + 1);
  *(volatile char*)sink = 0;
  free(sink);
}

static void Suffix(void) {
  if (strcmp(strchr(path, '.'), ".tar.gz") != 0) exit(1);
}

static void ShortName(void) {
  if (strlen(path) > 20) exit(1);
}

static void Overflow(void) { data += Starts("O") ? INT_MAX : 0; }

static void Print(void) {
  int number = Starts("A");
#ifdef CHANGED
  if (Starts("AB")) number = 2;  // The change.
#endif
  printf("chatter %d\n", number);
  fprintf(stderr, "chatter\n");
  exit(size % 7);
}

static void Nothing(void) {}

static const struct {
  const char* name;
  void (*act)(void);
} kHabits[] = {{"memory", Memory},
               {"libc", Libc},
               {"kernel", Kernel},
               {"files", Files},
               {"harm", Harm},
               {"thread", Thread},
               {"child", Child},
               {"daemon", Daemon},
               {"shell", Shell},
               {"differ", Differ},
               {"differ-rarely", DifferRarely},
               {"fail-later", FailLater},
               {"fail-in-engine", FailInEngine},
               {"plugin", Plugin},
               {"hang", Hang},
               {"leak", Leak},
               {"assert", Assert},
               {"allocate", Allocate},
               {"suffix", Suffix},
               {"short-name", ShortName},
               {"overflow", Overflow},
               {"print", Print},
               {"signal", Signal},
               {"nothing", Nothing}};

int main(int argc, char** argv) {
  void (*act)(void) = NULL;
  for (int option = 0; (option = getopt(argc, argv, "h:a:")) != -1;) {
    if (option == 'a') argument = optarg;
    for (size_t i = 0; option == 'h' && i < sizeof(kHabits) / sizeof(*kHabits);
         ++i) {
      if (strcmp(optarg, kHabits[i].name) == 0) act = kHabits[i].act;
    }
  }
  if (act == NULL) errx(2, "name a habit");
  path = argv[optind];
  FILE* file = path != NULL ? fopen(path, "r") : stdin;
  size = fread(input, 1, sizeof(input), file);
  act();
  CrashIfAsked();
  return size % 3;
}
