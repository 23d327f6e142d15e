/* Preloaded in sanitized tests. Mesa unloads a library that has leaked, and a leak from an unloaded
 * library has no name by which to suppress it. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle) {
  (void)handle;
  return 0;
}
