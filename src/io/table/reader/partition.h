/* Divides the input files among ranks.
 *
 * The concatenated files are split into equal byte ranges, and a rank reads the rows that start in
 * its range. Every rank reads the start of every file, so all infer the same schema.
 *
 * In text a rank first seeks speculatively: it assumes that the first line break in its range ends
 * a record, which the preceding rank verifies. If that fails, or if an invalid row needs a line
 * number, all ranks restart and scan to their ranges, counting quotes and lines. */
#ifndef CENTRIK_IO_TABLE_READER_PARTITION_H
#define CENTRIK_IO_TABLE_READER_PARTITION_H

#include "io/format/format.h"

/* Collective. Sets options->partition. Fails unless all ranks see regular files of the same total
 * size. */
centrik_status plan_partition(arena *arena, communicator *communicator, table_options *options);

/* Returns this rank's range of file `file_index`. */
file_range get_partition_range(const table_options *options, int file_index);

/* Collective. Replaces `*value` with its logical AND over all ranks. */
centrik_status allreduce_and(communicator *communicator, bool *value);

#endif
