#ifndef CEREBRO_ENGINE_SCHEDULE_VECTORIZE_H_
#define CEREBRO_ENGINE_SCHEDULE_VECTORIZE_H_

// Compiles a function twice, for AVX2 and for any processor; the loader picks.
#if defined(__x86_64__)
#define CEREBRO_VECTORIZE __attribute__((target_clones("avx2", "default")))
#else
#define CEREBRO_VECTORIZE
#endif

#endif  // CEREBRO_ENGINE_SCHEDULE_VECTORIZE_H_
