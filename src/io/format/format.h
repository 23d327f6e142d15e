/* The interface of an input file format. Implementations are listed in table/reader/formats.c. */
#ifndef CENTRIK_IO_FORMAT_FORMAT_H
#define CENTRIK_IO_FORMAT_FORMAT_H

#include "io/format/read_context.h"
#include "io/format/row_batch.h"

typedef struct open_request {
  const read_context *context;      /* the schema is allocated from its arena */
  arena *stream_arena;              /* owns `stream`; rewound when the reader opens its next file */
  stream *stream;                   /* at the start of the file, decompressed */
  const table_schema *first_schema; /* of the reader's first file; NULL for that file */
} open_request;

/* A rank's partition of one file. Adjacent ranges must yield each row exactly once. */
typedef struct file_range {
  const char *path;
  double begin, end;   /* fractions of the file, from 0 to 1 */
  bool is_speculative; /* the format may assume that a line break ends a record */
} file_range;

/* The output of parse_batches: consecutive row batches, which threads fill concurrently. */
typedef struct batch_set {
  row_batch *batches;
  int capacity; /* at most MAX_BATCH_COUNT */
  int count;    /* the batches that were filled; 0 at the end of the file */
  int thread_count;
  /* Called without locking by the thread that filled batch `index`, if its status is CENTRIK_OK. */
  void (*on_filled)(void *user, int index);
  void *user;
} batch_set;

enum { MAX_BATCH_COUNT = 64 };

struct table_format {
  /* Returns whether the file has this format, from its name and stream_peek. */
  bool (*probe)(const input_file *file, const stream *stream);

  /* Reads the header of source->file, and sets source->schema and source->state. */
  centrik_status (*open)(const open_request *request, source *source);

  /* Yields the next rows as typed columns, or row_count 0 at the end. batch->columns has one entry
   * per column of the schema. `arena` lives until the file ends; errors go to its error_state. */
  centrik_status (*read_batch)(arena *arena, source *source, column_batch *batch);

  /* Replaces read_batch for delimited text, which parses only the selected columns, on several
   * threads, directly into row batches. NULL for other formats. */
  centrik_status (*parse_batches)(const read_context *context, source *source, batch_set *set);

  /* Restricts the following reads to `range`. If NULL, one rank reads the entire file. */
  centrik_status (*select_range)(arena *arena, source *source, file_range range);

  bool has_named_arrays; /* `open` honors options->array */
};

/* Returns whether select_range needs the size of the file, which takes a pass over compressed data.
 */
static inline bool range_needs_size(file_range range) {
  return range.begin < range.end && (range.begin > 0 || range.end < 1);
}

/* Returns the exclusive end of `range` in a file of `size` rows or bytes; INT64_MAX for its end. */
static inline int64_t range_get_end(file_range range, int64_t size) {
  return range.begin < range.end && range.end == 1 ? INT64_MAX
                                                   : (int64_t)(range.end * (double)size);
}

#endif
