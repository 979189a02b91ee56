// Calls maze.c: directly, on a new thread, or in a library that is loaded and
// unloaded for each input.

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int Maze(const uint8_t* data, size_t size);

#if defined(ON_THREAD)

struct Input {
  const uint8_t* data;
  size_t size;
};

static void* Enter(void* argument) {
  const struct Input* input = argument;
  Maze(input->data, input->size);
  return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  struct Input input = {data, size};
  pthread_t thread;
  pthread_create(&thread, NULL, Enter, &input);
  pthread_join(thread, NULL);
  return 0;
}

#elif defined(IN_PLUGIN)

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  void* library = dlopen(getenv("PLUGIN"), RTLD_NOW);
  if (library == NULL) exit(1);
  ((int (*)(const uint8_t*, size_t))dlsym(library, "Maze"))(data, size);
  dlclose(library);
  if (dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_NOLOAD) != NULL) exit(1);
  return 0;
}

#else

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Maze(data, size);
  return 0;
}

#endif
