#ifndef CEREBRO_HARNESS_EXAMPLES_OSS_FUZZ_QUERY_H_
#define CEREBRO_HARNESS_EXAMPLES_OSS_FUZZ_QUERY_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Undoes the escapes of a URL's query in place. Returns the new size.
size_t DecodeQuery(char* text, size_t size);

#ifdef __cplusplus
}
#endif

#endif  // CEREBRO_HARNESS_EXAMPLES_OSS_FUZZ_QUERY_H_
