/* A hash set of strings, indexed from 0 in order of insertion: columns, ids, nodes and labels. */
#ifndef CENTRIK_IO_TABLE_COLUMNS_NAME_SET_H
#define CENTRIK_IO_TABLE_COLUMNS_NAME_SET_H

#include "io/file/byte_buffer.h"

typedef struct name_set {
  int64_t count;
  byte_buffer *text;
  byte_buffer *offsets;
  byte_buffer *slots;
} name_set;

centrik_status name_set_init(arena *arena, name_set *set);

/* Sets *index to the index of `name`, and inserts a copy if it is new. */
centrik_status name_set_add(name_set *set, const char *name, int64_t *index);

/* Returns the index of `name`, or -1. */
int64_t name_set_find(const name_set *set, const char *name);

/* Lists the names: ascending if all are integers, else in order of insertion. The name with
 * index i is (*names)[(*indices)[i]]. */
centrik_status name_set_sort(arena *arena, const name_set *set, const char ***names,
                             int64_t **indices);

#define NAME_ABSENT (-1)
#define NAME_REPEATED (-2)

/* Sets indices[i] to the index of requested[i] in `names`, or to NAME_ABSENT or NAME_REPEATED. */
centrik_status locate_names(arena *arena, const char *const *names, int64_t count,
                            const char *const *requested, int64_t requested_count,
                            int64_t *indices);

#endif
