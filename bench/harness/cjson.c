#include <stddef.h>
#include <stdint.h>

// As in cJSON.h, so that this file can be checked without cJSON's sources.
typedef struct cJSON cJSON;
cJSON* cJSON_ParseWithLength(const char* text, size_t size);
char* cJSON_Print(const cJSON* value);
void cJSON_free(void* block);
void cJSON_Delete(cJSON* value);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cJSON* value = cJSON_ParseWithLength((const char*)data, size);
  cJSON_free(cJSON_Print(value));
  cJSON_Delete(value);
  return 0;
}
