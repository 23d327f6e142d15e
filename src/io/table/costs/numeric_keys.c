#include "io/table/costs/numeric_keys.h"

#include "io/file/number.h"
#include "io/format/column_names.h"
#include "io/table/columns/name_set.h"
#include "io/table/costs/cost_list.h"
#include "io/table/costs/sites.h"
#include "io/table/reader/reader_state.h"

#include <string.h>

/* Fewer rows have these patterns by chance. */
enum { MIN_COST_LIST_ROWS = 4, MIN_COUNTED_ROWS = 3 };

/* Lists, for each row, its id if `ids` is not NULL, and then its first column_count values. *names
 * is NULL unless all those values are integers. */
static centrik_status list_integer_names(arena *arena, const centrik_matrix *matrix,
                                         const char *const *ids, int64_t column_count,
                                         byte_buffer **names) {
  *names = NULL;
  for (int64_t i = 0; i < matrix->rows * column_count; i++) {
    if (!is_small_integer(get_cost(matrix, i / column_count, i % column_count))) return CENTRIK_OK;
  }
  TRY(byte_buffer_create(arena, names));
  for (int64_t row = 0; row < matrix->rows; row++) {
    if (ids) TRY(byte_buffer_append_string(*names, ids[row], strlen(ids[row])));
    for (int64_t column = 0; column < column_count; column++)
      TRY(append_number_name(*names, get_cost(matrix, row, column), CENTRIK_FLOAT64));
  }
  return CENTRIK_OK;
}

static bool has_one_origin(const table *table) {
  for (int64_t row = 1; row < table->matrix.rows; row++) {
    if (table->ids ? strcmp(table->ids[row], table->ids[0]) != 0
                   : get_cost(&table->matrix, row, 0) != get_cost(&table->matrix, 0, 0))
      return false;
  }
  return true;
}

/* Converts a file of three columns, of which the first may have been read as ids, if it is a
 * complete long table. Otherwise leaves the table unchanged. */
static centrik_status try_cost_list(arena *arena, table *table) {
  const centrik_matrix *matrix = &table->matrix;
  const source *source = table->reader->sources;
  if (source->schema.column_count != 3 || source->roles[1] != !table->ids ||
      source->roles[2] != source->roles[1] + 1 || matrix->rows < MIN_COST_LIST_ROWS ||
      has_one_origin(table))
    return CENTRIK_OK;
  arena_entry *mark = arena_mark(arena);
  byte_buffer *endpoints = NULL;
  double *costs = NULL;
  int64_t cost_column = matrix->columns - 1;
  TRY(list_integer_names(arena, matrix, table->ids, cost_column, &endpoints));
  if (!endpoints) return CENTRIK_OK;
  ALLOCATE(arena, costs, matrix->rows);
  for (int64_t row = 0; row < matrix->rows; row++) costs[row] = get_cost(matrix, row, cost_column);
  centrik_status status =
      build_matrix_from_cost_list(arena, source->schema.names, endpoints, costs, table);
  if (status != CENTRIK_ERROR_DATA) return status;
  arena_rewind(arena, mark);
  return CENTRIK_OK;
}

/* Returns whether the first column counts up in steps of 1, for too long to be costs by chance.
 * The first entry of a square matrix is no evidence if it is 0. */
static bool has_row_counter(const centrik_matrix *matrix) {
  double first = get_cost(matrix, 0, 0);
  for (int64_t row = 1; row < matrix->rows; row++) {
    if (get_cost(matrix, row, 0) != first + (double)row) return false;
  }
  return matrix->rows - (first == 0 && matrix->rows == matrix->columns) >= MIN_COUNTED_ROWS;
}

/* Returns whether the header after the first column lists exactly the distinct `ids`. */
static bool does_header_list(const column_set *columns, const name_set *ids) {
  bool is_listed = columns->has_header && columns->count == ids->count + 1;
  for (int64_t i = 1; is_listed && i < columns->count; i++)
    is_listed = name_set_find(ids, columns->names[i]) >= 0;
  return is_listed;
}

static centrik_status move_first_column_to_ids(arena *arena, const char *const *ids, table *table) {
  table_report *report = &table->reader->report;
  int64_t site_count = table->matrix.columns - 1, *sites = NULL;
  excluded_column *excluded = NULL;
  ALLOCATE(arena, sites, site_count);
  ALLOCATE(arena, excluded, report->excluded_column_count + 1);
  for (int64_t i = 0; i < site_count; i++) sites[i] = i + 1;
  excluded[0] = (excluded_column){report->columns.names[0], "ids"};
  for (int64_t i = 0; i < report->excluded_column_count; i++)
    excluded[i + 1] = report->excluded_columns[i];
  report->excluded_columns = excluded;
  report->excluded_column_count++;
  table->reader->sources->roles[0] = ROLE_ID;
  table->ids = ids;
  return gather_sites(arena, table, sites, site_count);
}

static centrik_status extract_row_names(arena *arena, table *table) {
  const centrik_matrix *matrix = &table->matrix;
  const column_set *columns = &table->report->columns;
  byte_buffer *text = NULL;
  const char **ids = NULL;
  name_set distinct_ids;
  TRY(list_integer_names(arena, matrix, NULL, 1, &text));
  if (!text || has_zero_diagonal(matrix, 0)) return CENTRIK_OK;
  TRY(byte_buffer_list_strings(arena, text, matrix->rows, &ids));
  TRY(name_set_init(arena, &distinct_ids));
  for (int64_t row = 0, index = 0; row < matrix->rows; row++)
    TRY(name_set_add(&distinct_ids, ids[row], &index));
  if (distinct_ids.count < matrix->rows) return CENTRIK_OK;
  bool is_counter = has_row_counter(matrix);
  const column_set *required = table->reader->options.required_columns;
  bool are_others_sites = has_zero_diagonal(matrix, 1) || (required && columns->has_header &&
                                                           required->count == matrix->columns - 1);
  if (is_row_name(columns->names[0]) || does_header_list(columns, &distinct_ids) ||
      (is_counter && are_others_sites))
    return move_first_column_to_ids(arena, ids, table);
  if (!is_counter || !columns->has_header || required) return CENTRIK_OK;
  return FAIL_DATA(&table->reader->context,
                   "%s: column '%s' counts up from %s; give " IO_OPTION_ID
                   " 0 if it names the rows, or " IO_OPTION_COLUMNS " 0-%lld if it has costs",
                   table->reader->sources->file.name, columns->names[0], ids[0],
                   (long long)matrix->columns - 1);
}

centrik_status extract_numeric_keys(arena *arena, table *table) {
  const table_options *options = &table->reader->options;
  const source *source = table->reader->sources;
  const column_set *required = options->required_columns;
  if (options->columns || !source->schema.is_text) return CENTRIK_OK;
  if (!required || (required->has_header && !source->schema.has_header))
    TRY(try_cost_list(arena, table));
  bool has_all_sites = required && required->count == table->matrix.columns;
  if (table->ids || has_all_sites || source->roles[0] != 0 || table->matrix.columns < 3 ||
      table->matrix.rows < 2)
    return CENTRIK_OK;
  return extract_row_names(arena, table);
}
