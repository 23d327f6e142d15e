/* An array of array.h as a source, for every table_format that stores its rows as one. */
#ifndef CENTRIK_IO_ARRAY_ARRAY_FORMAT_H
#define CENTRIK_IO_ARRAY_ARRAY_FORMAT_H

#include "io/array/array.h"
#include "io/format/format.h"

/* Sets *index to that of options->array among the `count` names of a file's arrays, or to that of
 * its only array. Otherwise fails with a list of the names. */
centrik_status select_named_array(const read_context *context, const char *file_name,
                                  const char *const *names, int64_t count, int64_t *index);

/* Sets the schema and the state of `source` from a validated array. `names` is as for
 * schema_init_columns. */
centrik_status array_source_init(arena *arena, const array *array, const char **names,
                                 source *source);

/* The read_batch and select_range of such a source. */
centrik_status array_source_read_batch(arena *arena, source *source, column_batch *batch);
centrik_status array_source_select_range(arena *arena, source *source, file_range range);

#endif
