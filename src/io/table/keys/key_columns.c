#include "io/table/keys/key_columns.h"

#include <string.h>

table_key get_table_key(const source *source, const selection *selection) {
  table_key key = {.is_implicit = selection->has_implicit_ids};
  int id_column_count = 0;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    if (source->roles[column] != ROLE_ID) continue;
    key.name = source->schema.names[column];
    id_column_count++;
  }
  if (id_column_count != 1 || !source->schema.has_header) key.name = NULL;
  return key;
}

/* Returns 3 for an identifier, 2 for text, 1 for row numbers, and 0 for any other column. */
static int rank_key_column(const table_schema *schema, int64_t column) {
  unsigned traits = schema->traits[column];
  if ((traits & TRAIT_IDENTIFIER) && !(traits & TRAIT_INDEX)) return 3;
  return schema->types[column] == COLUMN_TEXT ? 2 : (traits & TRAIT_INDEX) != 0;
}

static bool has_column(const column_set *columns, const char *name) {
  for (int64_t i = 0; columns->has_header && i < columns->count; i++) {
    if (strcmp(columns->names[i], name) == 0) return true;
  }
  return false;
}

void select_implicit_ids(const column_set *side_columns, source *source, selection *selection) {
  if (selection->has_ids || side_columns->count < 2) return;
  const table_schema *schema = &source->schema;
  int64_t best = -1;
  int max_rank = 0;
  for (int64_t column = 0; column < schema->column_count; column++) {
    int64_t role = source->roles[column];
    if ((role != ROLE_IGNORED && role != ROLE_MONITORED) || (schema->traits[column] & TRAIT_LABEL))
      continue;
    int rank = rank_key_column(schema, column);
    if (rank > 0 && schema->has_header && has_column(side_columns, schema->names[column]))
      rank += 3;
    if (rank <= max_rank) continue;
    max_rank = rank;
    best = column;
  }
  if (best < 0) return;
  source->roles[best] = ROLE_ID;
  selection->has_ids = selection->has_implicit_ids = true;
}

/* Returns the column with the name of the table's key, else the best by rank_key_column, else the
 * first of two if the user gave the table ids, else -1. */
static int64_t find_side_key_column(const table_schema *schema, const table_key *table_key) {
  if (schema->column_count == 1) return -1;
  bool has_name = table_key && table_key->name && schema->has_header;
  int64_t best = table_key && !table_key->is_implicit && schema->column_count == 2 ? 0 : -1;
  int max_rank = 0;
  for (int64_t column = 0; column < schema->column_count; column++) {
    if (has_name && strcmp(schema->names[column], table_key->name) == 0) return column;
    if (rank_key_column(schema, column) <= max_rank) continue;
    max_rank = rank_key_column(schema, column);
    best = column;
  }
  return best;
}

centrik_status select_weight_columns(const read_context *context, const char *option,
                                     const table_key *table_key, source *source,
                                     selection *selection) {
  const table_schema *schema = &source->schema;
  int64_t key_column = find_side_key_column(schema, table_key), value_count = 0;
  for (int64_t column = 0; column < schema->column_count; column++) {
    bool is_value =
        column != key_column && (schema->column_count <= 2 || rank_key_column(schema, column) == 0);
    source->roles[column] = is_value ? value_count++ : ROLE_IGNORED;
  }
  if (value_count != 1) {
    return FAIL_DATA(context, "%s: %s has %lld columns of numbers, not one", option,
                     source->file.name, (long long)value_count);
  }
  if (key_column >= 0) source->roles[key_column] = ROLE_ID;
  selection->has_ids = key_column >= 0;
  selection->value_count = 1;
  return CENTRIK_OK;
}
