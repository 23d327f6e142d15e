#include "public_data.h"

#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static gzFile open_or_skip(const char *directory, const char *name) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", directory ? directory : "", name);
  gzFile file = directory ? gzopen(path, "rb") : NULL;
  if (!file) skip();
  return file;
}

centrik_matrix read_public_table(const char *path, int skipped_lines, int64_t columns) {
  enum { MAX_VALUES = 1 << 22 };
  gzFile file = open_or_skip(getenv("CENTRIK_DATA_DIR"), path);
  double *values = allocate_test_memory(MAX_VALUES, sizeof *values);
  int64_t count = 0;
  char line[8192];
  while (gzgets(file, line, sizeof line)) {
    if (skipped_lines-- > 0) continue;
    char *rest = NULL;
    for (char *field = strtok_r(line, ",; \t\r\n", &rest); field;
         field = strtok_r(NULL, ",; \t\r\n", &rest)) {
      char *end = NULL;
      assert_true(count < MAX_VALUES);
      values[count] = strtod(field, &end);
      count += *end == '\0';
    }
  }
  gzclose(file);
  assert_int_equal(count % columns, 0);
  return wrap_doubles(values, count / columns, columns);
}

centrik_matrix read_fashion_mnist(int64_t rows) {
  enum { PIXELS = 28 * 28, HEADER_BYTES = 16 };
  gzFile file = open_or_skip("/usr/share/datasets/fashion-mnist", "train-images-idx3-ubyte.gz");
  unsigned size = (unsigned)(HEADER_BYTES + rows * PIXELS);
  unsigned char *bytes = allocate_test_memory(size, 1);
  assert_int_equal(gzread(file, bytes, size), size);
  gzclose(file);
  float *values = allocate_test_memory(rows * PIXELS, sizeof *values);
  for (int64_t i = 0; i < rows * PIXELS; i++) values[i] = bytes[HEADER_BYTES + i];
  return wrap_floats(values, rows, PIXELS);
}
