/* Reads one or several files as one table, a block of rows at a time, in bounded memory. */
#ifndef CENTRIK_IO_TABLE_READER_READER_H
#define CENTRIK_IO_TABLE_READER_READER_H

#include "io/file/byte_buffer.h"
#include "io/table/reader/reader_types.h"

/* Opens the first file, selects its columns, and reads any weights file. `arena` owns the reader.
 */
centrik_status reader_open(arena *arena, const table_options *options, reader **opened);

/* Sets `*block` to the next block, or to NULL after the last one. */
centrik_status reader_read_block(reader *reader, const row_block **block);

const table_report *reader_get_report(const reader *reader);

#endif
