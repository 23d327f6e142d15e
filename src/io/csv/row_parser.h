/* Parses records of delimited text into a row batch. */
#ifndef CENTRIK_IO_CSV_ROW_PARSER_H
#define CENTRIK_IO_CSV_ROW_PARSER_H

#include "io/csv/record.h"
#include "io/format/row_batch.h"

/* Adds every record of `records` to `batch`, finishes it, and sets batch->status. Returns the start
 * of the last record that was read, which is the invalid one after a failure. */
const char *parse_rows(cursor records, row_batch *batch);

#endif
