/* The step of schema inference that separates the preamble, the header and the first data row. */
#ifndef CENTRIK_IO_CSV_HEADER_H
#define CENTRIK_IO_CSV_HEADER_H

#include "io/csv/sample.h"
#include "io/format/read_context.h"

typedef struct header_location {
  const record *header;    /* or NULL */
  int64_t first_row;       /* the index of the first data row in sample->records */
  int64_t preamble_count;  /* titles and comments above the header and the data */
  bool lacks_index_header; /* the header has no field above the row names, as R writes it */
  const char *note;        /* completes "line N ..." for an uncertain decision; else NULL */
  bool is_ambiguous;       /* the first row could equally be a header */
} header_location;

typedef struct header_hints {
  const table_options *options;
  bool expects_no_header;   /* the first file had no header */
  bool rest_is_square;      /* the matrix is square without its first line */
  column_set first_columns; /* all columns of the first file, when a later one is read */
} header_hints;

/* Returns pointers into `sample`. preamble_count is its record_count if it has no table. May
 * recompute sample->columns. */
header_location detect_header(csv_sample *sample, header_hints hints);

#endif
