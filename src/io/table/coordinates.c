#include "io/table/coordinates.h"

#include "base/numbers.h"
#include "io/table/reader/partition.h"
#include "io/table/reader/reader.h"
#include "io/table/reader/reader_state.h"

#include <string.h>

enum { CHUNK_ROWS = 1 << 14 };

/* Returns the index of the latitude among two values that are named as coordinates, or -1. */
static int find_latitude_index(const reader *reader) {
  const source *source = reader->sources;
  if (reader->options.kind != TABLE_POINTS || reader->selection.value_count != 2 ||
      reader->report.type != CENTRIK_FLOAT64)
    return -1;
  unsigned traits[2] = {0};
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    if (source->roles[column] < 0) continue;
    if (strcasestr(source->schema.names[column], "rad")) return -1;
    traits[source->roles[column]] =
        source->schema.traits[column] & (TRAIT_LATITUDE | TRAIT_LONGITUDE);
  }
  int index = traits[1] == TRAIT_LATITUDE;
  return traits[index] == TRAIT_LATITUDE && traits[!index] == TRAIT_LONGITUDE ? index : -1;
}

static bool are_degrees(const double *rows, int64_t row_count, int latitude_index) {
  for (const double *row = rows; row < rows + 2 * row_count; row += 2) {
    if (fabs(row[latitude_index]) > MAX_LATITUDE || fabs(row[!latitude_index]) > MAX_LONGITUDE)
      return false;
  }
  return true;
}

static centrik_status switch_to_coordinates(arena *arena, reader *reader, int latitude_index) {
  reader->options.kind = TABLE_COORDINATES;
  if (latitude_index == 0) return CENTRIK_OK;
  const char **names = NULL;
  ALLOCATE(arena, names, 2);
  names[0] = reader->report.columns.names[1];
  names[1] = reader->report.columns.names[0];
  reader->report.columns.names = reader->selection.columns.names = names;
  int64_t *roles = reader->sources->roles;
  for (int64_t column = 0; column < reader->sources->schema.column_count; column++) {
    if (roles[column] >= 0) roles[column] = !roles[column];
  }
  return CENTRIK_OK;
}

static centrik_status check_matrix_degrees(arena *arena, const centrik_matrix *matrix,
                                           int latitude_index, bool *is_valid) {
  *is_valid = !matrix->values || are_degrees(matrix->values, matrix->rows, latitude_index);
  if (matrix->values) return CENTRIK_OK;
  double *chunk = NULL;
  ALLOCATE(arena, chunk, (int64_t)2 * CHUNK_ROWS);
  for (int64_t first = 0; first < matrix->rows && *is_valid; first += CHUNK_ROWS) {
    int64_t count = min_int64(CHUNK_ROWS, matrix->rows - first);
    if (matrix->read(matrix->user, first, count, chunk) != 0) return CENTRIK_ERROR_IO;
    *is_valid = are_degrees(chunk, count, latitude_index);
  }
  return CENTRIK_OK;
}

static void swap_columns(double *rows, int64_t row_count) {
  for (double *row = rows; row < rows + 2 * row_count; row += 2) {
    double first = row[0];
    row[0] = row[1];
    row[1] = first;
  }
}

/* A centrik_read_fn; `user` is the original matrix. */
static int read_swapped_rows(void *user, int64_t first, int64_t count, void *values) {
  const centrik_matrix *original = user;
  int status = original->read(original->user, first, count, values);
  if (status == 0) swap_columns(values, count);
  return status;
}

static centrik_status swap_matrix_columns(arena *arena, centrik_matrix *matrix) {
  if (matrix->values) swap_columns((double *)matrix->values, matrix->rows);
  if (!matrix->read) return CENTRIK_OK;
  centrik_matrix *original = NULL;
  ALLOCATE(arena, original, 1);
  *original = *matrix;
  matrix->read = read_swapped_rows;
  matrix->user = original;
  matrix->lender = NULL;
  return CENTRIK_OK;
}

centrik_status table_detect_coordinates(arena *arena, table *table, bool *is_detected) {
  int latitude_index = find_latitude_index(table->reader);
  communicator *communicator = reader_get_communicator(table->reader);
  *is_detected = false;
  if (latitude_index < 0) return CENTRIK_OK;
  TRY_SCOPED(arena, check_matrix_degrees(arena, &table->local, latitude_index, is_detected));
  if (communicator) TRY(allreduce_and(communicator, is_detected));
  if (!*is_detected) return CENTRIK_OK;
  if (latitude_index == 1) TRY(swap_matrix_columns(arena, &table->local));
  if (!communicator) table->matrix = table->local;
  return switch_to_coordinates(arena, table->reader, latitude_index);
}

static centrik_status check_file_degrees(arena *arena, const table_options *options,
                                         int latitude_index, bool *is_valid) {
  reader *reader = NULL;
  TRY(reader_open(arena, options, &reader));
  for (const row_block *block = NULL; *is_valid;) {
    TRY(reader_read_block(reader, &block));
    if (!block) break;
    *is_valid = are_degrees(block->matrix.values, block->matrix.rows, latitude_index);
  }
  return CENTRIK_OK;
}

centrik_status reader_detect_coordinates(arena *arena, reader *reader, bool can_read_twice,
                                         bool *is_detected) {
  int latitude_index = find_latitude_index(reader);
  *is_detected = latitude_index >= 0;
  if (*is_detected && can_read_twice)
    TRY_SCOPED(arena, check_file_degrees(arena, &reader->options, latitude_index, is_detected));
  return *is_detected ? switch_to_coordinates(arena, reader, latitude_index) : CENTRIK_OK;
}
