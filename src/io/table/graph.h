/* Assigns indices to the nodes of an edge list. */
#ifndef CENTRIK_IO_TABLE_GRAPH_H
#define CENTRIK_IO_TABLE_GRAPH_H

#include "io/format/read_context.h"
#include "io/table/table.h"

/* On entry table->matrix has one float64 length per edge, and `endpoints` has two node names per
 * edge. On return it has rows of from, to, length, and table->ids has the node names. */
centrik_status build_graph_from_edges(const read_context *context, const byte_buffer *endpoints,
                                      table *table);

#endif
