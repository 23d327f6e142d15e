/* Concatenates the blocks of a reader. */
#ifndef CENTRIK_IO_TABLE_ROW_COLLECTOR_H
#define CENTRIK_IO_TABLE_ROW_COLLECTOR_H

#include "io/file/byte_buffer.h"
#include "io/table/table.h"

/* Where the values go. STORE_OR_SPILL moves float64 values to temporary files once they exceed 4
 * MiB; and narrower ones too if is_out_of_core, or once they exceed half of the host's memory. */
typedef enum row_storage { STORE_NOTHING, STORE_IN_MEMORY, STORE_OR_SPILL } row_storage;

/* The weights, ids, group names and skipped rows of all blocks, in the formats of row_block. */
typedef struct row_metadata {
  byte_buffer *weights;
  byte_buffer *demands;
  byte_buffer *ids;
  byte_buffer *group_names;
  byte_buffer *skipped_rows;
} row_metadata;

centrik_status row_metadata_init(arena *arena, row_metadata *metadata);

/* Reads all blocks of table->reader, and sets table->matrix and `metadata`. */
centrik_status collect_rows(arena *arena, row_storage storage, table *table,
                            row_metadata *metadata);

#endif
