#include "io/table/table_join.h"

#include "io/format/column_names.h"
#include "io/table/keys/key_columns.h"
#include "io/table/reader/reader_state.h"

centrik_status join_table_rows(arena *arena, const table *table, key_join *join,
                               int64_t **entries) {
  table_key key = get_table_key(table->reader->sources, &table->reader->selection);
  const char *const *ids = table->ids ? table->ids : table->implicit_ids;
  if (!ids && table->site_count == table->row_count) {
    /* The header of a square matrix may name its rows too. */
    ids = table->site_ids;
    key.is_implicit = true;
  }
  ALLOCATE(arena, *entries, table->row_count);
  TRY(key_join_select_mode(join, key, ids, table->row_count));
  for (int64_t row = 0; row < table->row_count; row++) {
    TRY(key_join_match_row(join, table_get_file_row(table, row), ids ? ids[row] : NULL,
                           &(*entries)[row]));
  }
  return key_join_finish(join, table->row_count + table->skipped_rows.count,
                         table->skipped_rows.count);
}

static centrik_status gather_values(arena *arena, const table *table,
                                    const byte_buffer *file_values, key_join *join,
                                    double *values) {
  int64_t *entries = NULL;
  TRY(join_table_rows(arena, table, join, &entries));
  for (int64_t row = 0; row < table->row_count; row++)
    values[row] = BUFFER_ITEMS(file_values, double)[entries[row]];
  return CENTRIK_OK;
}

static centrik_status join_values(arena *arena, const table *table, const char *plural_noun,
                                  byte_buffer *file_values, key_join *join, const double **joined) {
  double *values = NULL;
  if (!file_values) return CENTRIK_OK;
  ALLOCATE(arena, values, table->row_count);
  TRY_SCOPED(arena, gather_values(arena, table, file_values, join, values));
  *joined = values;
  byte_buffer_release(file_values);
  const side_file *file = &join->file;
  if (!file->ids || join->uses_ids || (file->key_name && is_index_name(file->key_name)))
    return CENTRIK_OK;
  return ADD_NOTE(&table->reader->context,
                  "the %s are matched by position, as no column of the table was found to "
                  "have the ids of %s; " IO_OPTION_ID " names one",
                  plural_noun, file->path);
}

centrik_status join_value_files(arena *arena, table *table) {
  reader *reader = table->reader;
  TRY(join_values(arena, table, "weights", reader->file_weights, &reader->weight_join,
                  &table->weights));
  TRY(join_values(arena, table, "demands", reader->file_demands, &reader->demand_join,
                  &table->demands));
  if (reader->options.demand && !table->demands) table->demands = table->weights;
  return CENTRIK_OK;
}
