/* The text of selected rows in columns that are not clustered, such as their names. */
#ifndef CENTRIK_IO_TABLE_LISTS_CAPTIONS_H
#define CENTRIK_IO_TABLE_LISTS_CAPTIONS_H

#include "io/table/reader/reader_types.h"

#define MAX_CAPTION_COLUMNS 4

typedef struct captions {
  int column_count;
  const char *headings[MAX_CAPTION_COLUMNS];
  const char **texts[MAX_CAPTION_COLUMNS]; /* per column: one string per requested row */
} captions;

/* Reads the files of a finished reader again, and collects the first text or identifier columns
 * of the `count` rows in file_rows. A pipe or a binary file yields no columns. */
centrik_status captions_read(arena *arena, const reader *reader, const int64_t *file_rows,
                             int64_t count, captions *captions);

#endif
