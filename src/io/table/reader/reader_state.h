/* The fields of a reader, for the loader and for code that reads the input a second time. */
#ifndef CENTRIK_IO_TABLE_READER_READER_STATE_H
#define CENTRIK_IO_TABLE_READER_READER_STATE_H

#include "io/format/format.h"
#include "io/table/columns/name_set.h"
#include "io/table/keys/key_join.h"
#include "io/table/reader/reader_types.h"
#include "io/table/reader/spill.h"

struct reader {
  read_context context;
  table_options options;
  selection selection;
  table_report report;
  int64_t *missing_counts;   /* as in row_batch */
  name_set *categories;      /* per categorical value: the names that its codes index */
  byte_buffer *file_weights; /* from selection.weights_path, or NULL */
  key_join weight_join;
  byte_buffer *file_demands; /* from selection.demand_path, or NULL; the loader joins them */
  key_join demand_join;
  bool defers_weights; /* the loader joins file_weights to the table, so blocks do not get them */

  source *sources; /* one per path */
  int opened_count;
  int source_index;   /* the source being read */
  arena stream_arena; /* owns the stream of the source that was opened last */

  arena batch_arena; /* rewound at the end of each source */
  batch_set set;     /* set.batches is NULL between sources */
  int next_batch;
  column_batch input;         /* for a format that has read_batch */
  bool is_other_ranks_source; /* the format cannot be split, and another rank reads this file */
  row_block block;
  spill *spill; /* if the loader sets it, each parser thread writes its batch there immediately */

  bool seeks_speculatively; /* see partition.h */
};

/* Returns NULL unless several ranks load the table. */
static inline communicator *reader_get_communicator(const reader *reader) {
  return reader->options.partition.communicator;
}

/* Returns whether blocks get their weights from a file. */
static inline bool has_file_row_weights(const reader *reader) {
  return reader->file_weights && !reader->defers_weights;
}

#endif
