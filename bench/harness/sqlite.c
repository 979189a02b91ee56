// Runs the input as SQL on a fresh in-memory database.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "sqlite3.h"

enum {
  kStepsPerTick = 100,  // Virtual-machine steps between progress callbacks.
  kTickBudget = 100,
  kMaxValueBytes = 50000,
  kMaxPatternBytes = 250,
  kMaxHeapBytes = 64 << 20,
  kRandomSeed = 1,
};

// ATTACH reaches the file system, and some pragmas outlive the connection.
static int Authorize(void* context, int action, const char* first,
                     const char* second, const char* database,
                     const char* trigger) {
  return action == SQLITE_ATTACH || action == SQLITE_PRAGMA ? SQLITE_DENY
                                                            : SQLITE_OK;
}

static int SpendTick(void* ticks_left) { return --*(int*)ticks_left < 0; }

static int FixedTime(sqlite3_vfs* vfs, sqlite3_int64* julian_milliseconds) {
  *julian_milliseconds = 2451545LL * 86400000;  // Noon, 1 January 2000.
  return SQLITE_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sqlite3_vfs_find(NULL)->xCurrentTimeInt64 = FixedTime;
  sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, kRandomSeed, (sqlite3*)NULL);
  sqlite3_hard_heap_limit64(kMaxHeapBytes);

  sqlite3* db = NULL;
  char* sql = calloc(size + 1, 1);
  if (sql == NULL || sqlite3_open(":memory:", &db) != SQLITE_OK) abort();
  memcpy(sql, data, size);

  int ticks_left = kTickBudget;
  sqlite3_progress_handler(db, kStepsPerTick, SpendTick, &ticks_left);
  sqlite3_set_authorizer(db, Authorize, NULL);
  sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
  sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, kMaxPatternBytes);
  sqlite3_exec(db, sql, NULL, NULL, NULL);

  sqlite3_close(db);
  free(sql);
  return 0;
}
