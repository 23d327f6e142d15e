/* The checks and notes that need all rows of a table. */
#ifndef CENTRIK_IO_TABLE_READER_REPORT_H
#define CENTRIK_IO_TABLE_READER_REPORT_H

#include "io/table/reader/reader_state.h"

/* Verifies each inferred schema against the statistics of its entire file, completes
 * reader->report, and applies options.missing. Call it once, after the last row. */
centrik_status finalize_report(reader *reader);

#endif
