#include "io/table/columns/edge_columns.h"

#include "io/format/column_names.h"

#include <string.h>

typedef struct column_choice {
  const table_schema *schema;
  const int64_t *columns; /* NULL for all */
  int64_t count;
} column_choice;

/* Returns the only column of `choice` whose name matches, or -1. */
static int64_t find_named_column(column_choice choice, bool (*matches)(const char *name)) {
  int64_t found = -1;
  for (int64_t i = 0; choice.schema->has_header && i < choice.count; i++) {
    int64_t column = choice.columns ? choice.columns[i] : i;
    if (!matches(choice.schema->names[column])) continue;
    if (found >= 0) return -1;
    found = column;
  }
  return found;
}

static bool find_named_endpoints(column_choice choice, int64_t edge[2]) {
  edge[0] = find_named_column(choice, is_origin_name);
  edge[1] = find_named_column(choice, is_destination_name);
  return edge[0] >= 0 && edge[1] >= 0 && edge[0] != edge[1];
}

/* Returns the only numeric column of `choice` besides two `endpoints`, or -1. */
static int64_t find_numeric_column(column_choice choice, const int64_t endpoints[2]) {
  int64_t found = -1;
  for (int64_t i = 0; i < choice.count; i++) {
    int64_t column = choice.columns[i];
    bool is_identifier = choice.count > 3 && (choice.schema->traits[column] & TRAIT_IDENTIFIER);
    if (column == endpoints[0] || column == endpoints[1] || is_identifier ||
        choice.schema->types[column] >= COLUMN_TEXT)
      continue;
    if (found >= 0) return -1;
    found = column;
  }
  return found;
}

/* Returns whether a file of three columns cannot be a matrix with a model's named sites. */
static bool lacks_required_sites(const column_set *required, const table_schema *schema) {
  if (!required || !required->has_header) return false;
  if (!schema->has_header)
    return required->count > 3 || (required->count == 2 && schema->types[0] != COLUMN_TEXT);
  for (int64_t i = 0; i < 3 * required->count; i++) {
    if (strcmp(schema->names[i % 3], required->names[i / 3]) == 0) return false;
  }
  return true;
}

bool is_cost_list(const table_options *options, const table_schema *schema) {
  if (options->kind != TABLE_MATRIX || options->id || options->is_side_file ||
      schema->column_count < 3)
    return false;
  int64_t endpoints[2];
  if (find_named_endpoints((column_choice){schema, NULL, schema->column_count}, endpoints))
    return true;
  if (schema->column_count != 3 || options->columns || options->exclude) return false;
  return (schema->types[1] == COLUMN_TEXT && schema->types[2] < COLUMN_TEXT) ||
         lacks_required_sites(options->required_columns, schema);
}

bool find_edge_columns(const table_options *options, const table_schema *schema,
                       const int64_t *columns, int64_t count, int64_t edge[3]) {
  column_choice choice = {schema, columns, count};
  if (find_named_endpoints(choice, edge)) {
    edge[2] = find_numeric_column(choice, edge);
    if (edge[2] < 0 && count == 3)
      edge[2] = columns[0] + columns[1] + columns[2] - edge[0] - edge[1];
    return edge[2] >= 0 && (count == 3 || !options->columns);
  }
  bool has_given_order = options->columns || (options->required_columns && !options->is_cost_list);
  if (count != 3 || has_given_order) return false;
  edge[2] = find_numeric_column(choice, (int64_t[]){-1, -1});
  if (edge[2] < 0) edge[2] = find_named_column(choice, is_length_name);
  if (edge[2] < 0) edge[2] = columns[2];
  edge[0] = columns[edge[2] == columns[0]];
  edge[1] = columns[edge[2] == columns[2] ? 1 : 2];
  return true;
}
