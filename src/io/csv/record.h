/* Splits text into records and fields, with the quoting of RFC 4180. */
#ifndef CENTRIK_IO_CSV_RECORD_H
#define CENTRIK_IO_CSV_RECORD_H

#include "io/csv/field.h"
#include "io/format/schema.h"

/* A position in text that consists of complete records, each ending with a newline. */
typedef struct cursor {
  dialect dialect;
  const char *position;
  const char *end;
  bool record_ended; /* the last field that was read ended its record */
} cursor;

/* Returns the end of the last complete record in [begin, end), or `begin` if there is none.
 * `begin` must be the start of a record. */
const char *find_complete_records_end(dialect dialect, const char *begin, const char *end);

/* Returns the field at the cursor, and advances past its delimiter or newline. */
field cursor_read_field(cursor *cursor);

/* Advances to the next record that has a non-empty field, and returns false if there is none.
 * Skips the borders and the row count that database clients print.
 * Adds the skipped lines that had delimiters to *empty_row_count. */
bool cursor_find_record(cursor *cursor, int64_t *empty_row_count);

/* Advances past the remaining fields of the current record. */
void cursor_finish_record(cursor *cursor);

/* Returns the end of the text that was read since `begin`, excluding the final delimiter or
 * newline. */
const char *cursor_get_text_end(const cursor *cursor, const char *begin);

/* Counts the newlines in [begin, end), including those inside quotes. */
int64_t count_lines(dialect dialect, const char *begin, const char *end);

#endif
