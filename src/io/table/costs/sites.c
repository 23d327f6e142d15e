#include "io/table/costs/sites.h"

#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "io/table/columns/name_set.h"
#include "io/table/reader/reader_state.h"

#include <string.h>

bool has_zero_diagonal(const centrik_matrix *matrix, int64_t first_column) {
  if (matrix->columns != first_column + matrix->rows) return false;
  for (int64_t row = 0; row < matrix->rows; row++) {
    if (get_cost(matrix, row, first_column + row) != 0) return false;
  }
  return true;
}

centrik_status gather_sites(arena *arena, table *table, const int64_t *columns, int64_t count) {
  centrik_matrix *matrix = &table->matrix;
  column_set *reported = &table->reader->report.columns;
  size_t size = get_type_size(matrix->type), row_size = (size_t)matrix->columns * size;
  const char **names = NULL;
  char *row_copy = NULL, *output = (char *)matrix->values;
  ALLOCATE(arena, names, count);
  ALLOCATE(arena, row_copy, row_size);
  for (int64_t row = 0; row < matrix->rows; row++) {
    memcpy(row_copy, (const char *)matrix->values + (size_t)row * row_size, row_size);
    for (int64_t i = 0; i < count; i++, output += size)
      memcpy(output, row_copy + (size_t)columns[i] * size, size);
  }
  for (int64_t i = 0; i < count; i++) names[i] = reported->names[columns[i]];
  reported->names = names;
  reported->count = matrix->columns = count;
  return CENTRIK_OK;
}

static bool have_same_names(const char *const *a, const char *const *b, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    if (strcmp(a[i], b[i]) != 0) return false;
  }
  return true;
}

centrik_status table_align_sites(arena *arena, table *table) {
  const centrik_matrix *matrix = &table->matrix;
  const column_set *names = &table->report->columns;
  int64_t count = table->row_count;
  if (!table->ids || !names->has_header || !matrix->values || matrix->columns != count ||
      have_same_names(table->ids, names->names, count))
    return CENTRIK_OK;
  int64_t *columns = NULL, *rows = NULL;
  ALLOCATE(arena, columns, count);
  ALLOCATE(arena, rows, count);
  TRY(locate_names(arena, names->names, count, table->ids, count, columns));
  TRY(locate_names(arena, table->ids, count, names->names, count, rows));
  for (int64_t i = 0; i < count; i++) {
    if (columns[i] == NAME_ABSENT || rows[i] == NAME_ABSENT) return CENTRIK_OK;
  }
  bool aligns_zeros = true;
  for (int64_t row = 0; row < count; row++) {
    if (columns[row] == NAME_REPEATED) {
      return FAIL_DATA(&table->reader->context,
                       "%s: the columns cannot be matched to the rows, as several are named '%s'",
                       table->reader->sources->file.name, table->ids[row]);
    }
    aligns_zeros &= get_cost(matrix, row, columns[row]) == 0;
  }
  /* Then the order is already right, and the row names are mere numbers. */
  if (!aligns_zeros && has_zero_diagonal(matrix, 0)) return CENTRIK_OK;
  table->site_ids = table->ids;
  TRY(gather_sites(arena, table, columns, count));
  return ADD_NOTE(&table->reader->context, "the matrix's columns are matched to its rows by name");
}
