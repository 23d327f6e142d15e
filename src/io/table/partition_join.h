/* Combines the partitions that the ranks have loaded into one table. */
#ifndef CENTRIK_IO_TABLE_PARTITION_JOIN_H
#define CENTRIK_IO_TABLE_PARTITION_JOIN_H

#include "io/table/row_collector.h"

/* Collective. On entry `table` and `metadata` describe this rank's rows; on return they describe
 * all rows. Only the values stay distributed, in table->local. */
centrik_status join_partitions(arena *arena, table *table, row_metadata *metadata);

/* Sets table->local to this rank's equal partition of a table->matrix that has random access. */
void attach_local_rows(table *table);

#endif
