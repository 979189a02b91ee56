// The static libraries of elfutils 0.192 call these, and do not have them. Each
// tree starts with the root that the C library's functions take.

#include <search.h>

using Compare = int (*)(const void*, const void*);

extern "C" {

void eu_search_tree_init(void** tree) { *tree = nullptr; }
void eu_search_tree_fini(void** tree, void (*free_node)(void*)) {
  tdestroy(*tree, free_node);
}
void* eu_tsearch(const void* key, void** tree, Compare compare) {
  return tsearch(key, tree, compare);
}
void* eu_tfind(const void* key, void** tree, Compare compare) {
  return tfind(key, tree, compare);
}
void* eu_tdelete(const void* key, void** tree, Compare compare) {
  return tdelete(key, tree, compare);
}

}  // extern "C"
