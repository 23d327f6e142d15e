/* Finds the endpoints and the value among the columns of an edge list or a long table of costs. */
#ifndef CENTRIK_IO_TABLE_COLUMNS_EDGE_COLUMNS_H
#define CENTRIK_IO_TABLE_COLUMNS_EDGE_COLUMNS_H

#include "io/format/schema.h"
#include "io/format/table_options.h"

/* Returns whether a TABLE_MATRIX input has one row for each origin and destination. */
bool is_cost_list(const table_options *options, const table_schema *schema);

/* Sets `edge` to the from, to and length columns among the `count` selected `columns`. Returns
 * false if neither their names nor their types identify them. */
bool find_edge_columns(const table_options *options, const table_schema *schema,
                       const int64_t *columns, int64_t count, int64_t edge[3]);

#endif
