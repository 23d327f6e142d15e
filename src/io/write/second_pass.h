/* Reads every column of a loaded file a second time, as typed columns. */
#ifndef CENTRIK_IO_WRITE_SECOND_PASS_H
#define CENTRIK_IO_WRITE_SECOND_PASS_H

#include "io/csv/window.h"
#include "io/format/column_buffer.h"
#include "io/format/format.h"

typedef struct second_pass {
  arena *arena;
  const source *original;
  column_batch batch; /* every column of delimited text has strings */
  int64_t row_count;  /* so far */

  read_context context; /* this and `source` are for the other formats */
  source source;

  window window; /* these are for delimited text */
  cursor records;
  column_buffer buffer;
} second_pass;

/* `original` must have been read with is_rereadable. `pass` must not be moved afterwards. */
centrik_status second_pass_open(arena *arena, const table_options *options, const source *original,
                                second_pass *pass);

/* Fills pass->batch, which has 0 rows at the end. */
centrik_status second_pass_read(second_pass *pass);

#endif
