// Code whose cost grows faster than its input, or only seems to.

#include <stdlib.h>
#include <string.h>

#include "library.h"

static volatile size_t sink;

struct Node {
  struct Node* next;
};

NOINLINE static void Append(struct Node* list, struct Node* node) {
  while (list->next != NULL) list = list->next;
  list->next = node;
}

// No compare of its loop has a hook.
CASE(AppendsToList) {
  struct Node* nodes = calloc(size + 1, sizeof(*nodes));
  for (size_t i = 0, count = 0; i < size; ++i) {
    if (text[i] != ',') continue;
#if FIXED
    Append(&nodes[count], &nodes[count + 1]);
#else
    Append(nodes, &nodes[count + 1]);
#endif
    ++count;
  }
  free(nodes);
  return 0;
}

CASE(MovesTheRest) {
  for (size_t i = 0; i < size; ++i) {
    if (text[i] == '\\') memmove(text + i, text + i + 1, size-- - i);
  }
  return 0;
}

// It is slow only if the names differ.
CASE(LooksUpNames) {
  char** names = calloc(size + 1, sizeof(*names));
  size_t count = 0;
  for (char *name = text, *end; (end = memchr(name, ';', text + size - name));
       name = end + 1) {
    *end = '\0';
    size_t i = 0;
    while (i < count && (names[i][0] != name[0] || names[i][1] != name[1] ||
                         strcmp(names[i], name) != 0))
      ++i;
    if (i == count && end - name > 1) names[count++] = name;
  }
  free(names);
  return 0;
}

NOINLINE static void Backtrack(size_t depth) {
  ++sink;
  for (volatile int way = 0; way < 2 && depth > 0; ++way) Backtrack(depth - 1);
}

// The search's own mutants stay quick.
CASE(Backtracks) {
  size_t count = 0;
  for (size_t i = 0; i < size; ++i) {
    if (text[i] == '~') sink = ++count;
  }
  Backtrack(count / 400);
  return 0;
}

CASE(TakesSquare) {
  size_t rows = 0;
  for (size_t i = 0; i < size; ++i) {
    if (text[i] == '|') sink = ++rows;
  }
  char* volatile table = calloc(rows + 1, rows + 1);
  free(table);
  return 0;
}

static int Compare(const void* a, const void* b) {
  return *(const char*)a - *(const char*)b;
}

// Only under ASan is each realloc() a copy, and each strstr() a strlen().
CASE(Sound) {
  char* commas = NULL;
  size_t count = 0;
  for (const char* at = text; (at = strstr(at, ",x")) != NULL; ++at) {
    // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage)
    commas = realloc(commas, count + 1);
    commas[count++] = *at;
  }
  free(commas);
  qsort(text, size, 1, Compare);
  return 0;
}

const struct Case kCases[] = {
    ROW(AppendsToList), ROW(MovesTheRest), ROW(LooksUpNames), ROW(Backtracks),
    ROW(TakesSquare),   ROW(Sound),        {NULL, NULL}};
