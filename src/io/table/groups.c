#include "io/table/groups.h"

#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "io/table/columns/name_set.h"
#include "io/table/reader/reader_state.h"

#include <string.h>

centrik_status table_find_groups(arena *arena, const table *table, row_groups *groups) {
  name_set names;
  int64_t *name_indices = NULL;  /* by row */
  int64_t *group_indices = NULL; /* by name */
  TRY(name_set_init(arena, &names));
  ALLOCATE(arena, name_indices, table->row_count);
  const char *name = table->group_names;
  for (int64_t row = 0; row < table->row_count; row++, name += strlen(name) + 1)
    TRY(name_set_add(&names, name, &name_indices[row]));
  const source *source = table->reader->sources;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    if (source->roles[column] == ROLE_GROUP) groups->column_name = source->schema.names[column];
  }
  groups->count = names.count;
  TRY(name_set_sort(arena, &names, &groups->names, &group_indices));

  /* A counting sort. Entry i + 1 advances from the start of group i to its end. */
  ALLOCATE(arena, groups->first_rows, groups->count + 2);
  ALLOCATE(arena, groups->rows, table->row_count);
  int64_t *offsets = groups->first_rows + 1;
  for (int64_t row = 0; row < table->row_count; row++)
    offsets[group_indices[name_indices[row]] + 1]++;
  for (int64_t i = 1; i < groups->count; i++) offsets[i] += offsets[i - 1];
  for (int64_t row = 0; row < table->row_count; row++)
    groups->rows[offsets[group_indices[name_indices[row]]]++] = row;
  return CENTRIK_OK;
}

/* Reads the matrix once, in order, because it may be on disk. */
static centrik_status scatter_rows(arena *arena, const centrik_matrix *matrix,
                                   const int64_t *source_rows, char *destination) {
  int64_t value_bytes = (int64_t)get_type_size(matrix->type);
  int64_t row_bytes = matrix->columns * value_bytes;
  int64_t stride = matrix->values && matrix->stride ? matrix->stride * value_bytes : row_bytes;
  int64_t chunk_rows = ceil_divide(CHUNK_BYTES, row_bytes);
  int64_t *positions = NULL;
  char *chunk = NULL;
  ALLOCATE(arena, positions, matrix->rows);
  ALLOCATE(arena, chunk, chunk_rows * row_bytes);
  for (int64_t i = 0; i < matrix->rows; i++) positions[source_rows[i]] = i;
  for (int64_t first = 0; first < matrix->rows; first += chunk_rows) {
    int64_t count = min_int64(chunk_rows, matrix->rows - first);
    const char *source = matrix->values ? (const char *)matrix->values + first * stride : chunk;
    if (!matrix->values && matrix->read(matrix->user, first, count, chunk) != 0)
      return CENTRIK_ERROR_IO;
    for (int64_t i = 0; i < count; i++)
      memcpy(destination + positions[first + i] * row_bytes, source + i * stride,
             (size_t)row_bytes);
  }
  return CENTRIK_OK;
}

centrik_status copy_grouped_rows(arena *arena, const table *table, const row_groups *groups,
                                 centrik_matrix *matrices) {
  const centrik_matrix *matrix = &table->matrix;
  int64_t row_bytes = matrix->columns * (int64_t)get_type_size(matrix->type);
  char *values = NULL;
  ALLOCATE(arena, values, matrix->rows * row_bytes);
  TRY_SCOPED(arena, scatter_rows(arena, matrix, groups->rows, values));
  for (int64_t i = 0; i < groups->count; i++) {
    int64_t first = groups->first_rows[i];
    matrices[i] = (centrik_matrix){matrix->type, groups->first_rows[i + 1] - first, matrix->columns,
                                   .values = values + first * row_bytes};
  }
  return CENTRIK_OK;
}
