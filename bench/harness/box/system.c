// A system with a stopped clock, no environment, and nothing to open or start.

#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "parts.h"

static unsigned random_state;

char** __wrap_environ = (char*[]){NULL};

void BoxResetSystem(void) {
  random_state = 0;
  optind = 0;  // Makes getopt() start over.
  errno = 0;
}

int __wrap_rand(void) { return rand_r(&random_state); }
long __wrap_random(void) { return rand_r(&random_state); }
void __wrap_srand(unsigned seed) { random_state = seed; }

time_t __wrap_time(time_t* now) {
  if (now != NULL) *now = 0;
  return 0;
}

int __wrap_gettimeofday(struct timeval* now, void* zone) {
  *now = (struct timeval){0, 0};
  return 0;
}

// The C library's date functions would open the time zone's file.
struct tm* __wrap_gmtime(const time_t* when) {
  static struct tm date;
  date = (struct tm){.tm_year = 70, .tm_mday = 1, .tm_wday = 4};
  return &date;
}

struct tm* __wrap_localtime(const time_t* when) {
  return __wrap_gmtime(when);
}
time_t __wrap_mktime(struct tm* date) { return 1; }

size_t __wrap_strftime(char* text, size_t size) {
  if (size > 0) text[0] = '\0';
  return 0;
}

const char* __wrap_ctime(const time_t* when) {
  return "Thu Jan  1 00:00:00 1970\n";
}

char* __wrap_getcwd(char* path, size_t size) {
  return path != NULL && size > 1 ? strcpy(path, "/") : NULL;
}

// These ignore their arguments, so one signature serves for all.
#define RETURNS(result, name) \
  long __wrap_##name(void) {  \
    errno = ENOENT;           \
    return (result);          \
  }

RETURNS(0, clock)
RETURNS(0, dlclose)
RETURNS(0, dlopen)
RETURNS(0, dlsym)
RETURNS(0, fdopen)
RETURNS(0, getenv)
RETURNS(0, getpid)
RETURNS(0, getpwuid)
RETURNS(0, getuid)
RETURNS(0, isatty)
RETURNS(0, perror)
RETURNS(0, popen)
RETURNS(0, putenv)
RETURNS(0, setlocale)
RETURNS(0, sigaction)
RETURNS(0, signal)
RETURNS(0, usleep)
RETURNS(-1, access)
RETURNS(-1, gethostname)
RETURNS(-1, lseek)
RETURNS(-1, mkstemp)
RETURNS(-1, mprotect)
RETURNS(-1, open)
RETURNS(-1, pclose)
RETURNS(-1, remove)
RETURNS(-1, stat)
RETURNS(-1, system)
RETURNS(-1, unlink)
RETURNS(-1, utime)
RETURNS(-1, write)
