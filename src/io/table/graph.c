#include "io/table/graph.h"

#include "io/file/number.h"
#include "io/table/columns/name_set.h"

#include <string.h>

#define MIN_DECLARED_EDGES 16 /* with fewer, a real first edge could match a size line */

static const char *skip_name(const char *name) {
  return name + strlen(name) + 1;
}

/* OR-Library files start with `nodes edges p`, which has the shape of an edge. */
static bool starts_with_size_line(const char *name, int64_t edges) {
  int64_t nodes = 0;
  int64_t declared_edges = 0;
  if (!parse_integer(name, &nodes) || !parse_integer(skip_name(name), &declared_edges))
    return false;
  if (declared_edges != edges - 1 || declared_edges <= nodes || declared_edges < MIN_DECLARED_EDGES)
    return false;
  name = skip_name(skip_name(name));
  for (int64_t i = 0; i < 2 * declared_edges; i++, name = skip_name(name)) {
    int64_t node = 0;
    if (!parse_integer(name, &node) || node > nodes) return false;
  }
  return true;
}

centrik_status build_graph_from_edges(const read_context *context, const byte_buffer *endpoints,
                                      table *table) {
  const double *lengths = table->matrix.values;
  const char *name = endpoints->bytes;
  int64_t count = table->matrix.rows;
  if (context->options->header == HEADER_DETECT && starts_with_size_line(name, count)) {
    TRY(ADD_NOTE(context, "the first row gives the graph's size, and is not taken as an edge"));
    name = skip_name(skip_name(name));
    lengths++;
    count--;
  }
  name_set nodes;
  double *edges = NULL;
  TRY(name_set_init(context->arena, &nodes));
  ALLOCATE(context->arena, edges, 3 * count);
  for (int64_t i = 0; i < 2 * count; i++, name = skip_name(name)) {
    int64_t node = 0;
    TRY(name_set_add(&nodes, name, &node));
    edges[i / 2 * 3 + i % 2] = (double)node;
  }
  const char **names = NULL;
  int64_t *indices = NULL;
  TRY(name_set_sort(context->arena, &nodes, &names, &indices));
  for (double *edge = edges; edge < edges + 3 * count; edge += 3) {
    edge[0] = (double)indices[(int64_t)edge[0]];
    edge[1] = (double)indices[(int64_t)edge[1]];
    edge[2] = *lengths++;
  }
  table->matrix =
      (centrik_matrix){.type = CENTRIK_FLOAT64, .rows = count, .columns = 3, .values = edges};
  table->row_count = nodes.count;
  table->ids = names;
  return CENTRIK_OK;
}
