#include "io/file/vector_layout.h"

#include "base/numbers.h"
#include "io/file/file_name.h"

#include <stddef.h>

const vector_layout *find_vector_layout(const char *path) {
  static const vector_layout layouts[] = {{".fvecs", 'f', 4, true},  {".ivecs", 'i', 4, true},
                                          {".bvecs", 'u', 1, true},  {".fbin", 'f', 4, false},
                                          {".u8bin", 'u', 1, false}, {".i8bin", 'i', 1, false}};
  for (int i = 0; i < COUNT_OF(layouts); i++) {
    if (has_extension(path, layouts[i].extension)) return &layouts[i];
  }
  return NULL;
}
