/* The binary formats of vectors that have no signature, and are recognized by their extension. All
 * their numbers are little-endian. */
#ifndef CENTRIK_IO_FILE_VECTOR_LAYOUT_H
#define CENTRIK_IO_FILE_VECTOR_LAYOUT_H

#include <stdbool.h>

typedef struct vector_layout {
  const char *extension;
  char kind; /* NumPy's code for the values: 'f', 'i' or 'u' */
  int value_size;
  /* Each row starts with its column count. Otherwise the file starts with its row count and its
   * column count. Counts have 4 bytes. */
  bool has_row_prefix;
} vector_layout;

/* Returns the layout that the extension of `path` names, before any ".gz" or ".zst"; or NULL. */
const vector_layout *find_vector_layout(const char *path);

#endif
