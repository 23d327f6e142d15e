#include "tables.h"

#include "base/sparse_matrix.h"
#include "io/array/array.h"
#include "io/file/file_name.h"
#include "io/table/lists/labels.h"
#include "io/table/lists/row_list.h"
#include "io/table/load.h"
#include "io/write/labelled_table.h"

#include <math.h>
#include <string.h>

static table_options get_table_options(const sample *sample, const char *const *paths) {
  static const char *const names[] = {"x", "1"};
  static const column_set required[] = {{names, 2, true, 3}, {names + 1, 1, false, 2}};
  table_kind kind = get_option_number(sample, "kind", TABLE_EDGES);
  bool has_features = kind <= TABLE_UNIT_VECTORS;
  return (table_options){
      .paths = paths,
      .path_count = get_option_value(sample, "both") ? 2 : 1,
      .array = get_option_value(sample, "array"),
      .kind = kind,
      .categorical = has_features ? get_option_value(sample, "categorical") : NULL,
      .is_mixed = kind == TABLE_POINTS && get_option_value(sample, "mixed"),
      .columns = get_option_value(sample, "columns"),
      .exclude = get_option_value(sample, "exclude"),
      .id = get_option_value(sample, "id"),
      .weights = get_option_value(sample, "weights"),
      .required_columns = get_option_value(sample, "model")
                              ? &required[get_option_number(sample, "model", 1)]
                              : NULL,
      .header = get_option_number(sample, "header", HEADER_NO),
      .delimiter = get_option_value(sample, "delimiter"),
      .decimal = get_option_value(sample, "decimal"),
      .has_skip_lines = get_option_value(sample, "skip"),
      .skip_lines = get_option_number(sample, "skip", 9),
      .missing = get_option_number(sample, "missing", has_features ? MISSING_MEAN : MISSING_SKIP),
      .thread_count = 1,
      .is_rereadable = true,
      .is_out_of_core = get_option_value(sample, "disk")};
}

static int64_t count_stored_values(const centrik_matrix *matrix) {
  return matrix_is_sparse(matrix) ? count_matrix_entries(matrix) : matrix->rows * matrix->columns;
}

static size_t get_matrix_size(const centrik_matrix *matrix) {
  return (size_t)(matrix->rows * matrix->columns) * get_type_size(matrix->type);
}

/* Loads the table, and reads any values that are on disk into memory. */
static centrik_status load_table(arena *arena, table_options options, table *table) {
  TRY(table_load(arena, &options, table));
  centrik_matrix *matrix = &table->matrix;
  if (matrix->values) return CENTRIK_OK;
  char *values = NULL;
  ALLOCATE(arena, values, get_matrix_size(matrix));
  matrix->values = values;
  return matrix->read(matrix->user, 0, matrix->rows, values) ? CENTRIK_ERROR_IO : CENTRIK_OK;
}

static double get_value(const centrik_matrix *matrix, int64_t i) {
  double value = 0;
  widen_values(matrix->type, (const char *)matrix->values + (size_t)i * get_type_size(matrix->type),
               1, &value);
  return value;
}

/* Only a mixed table keeps missing values, but the sum behind a mean may overflow, and a cost may
 * be infinite. */
static void check_table(const table *table, bool is_finite) {
  const centrik_matrix *matrix = &table->matrix;
  REQUIRE(table->row_count > 0 && matrix->columns > 0);
  REQUIRE(!matrix_is_sparse(matrix) ||
          check_sparse_structure(matrix, "rows", &(error_state){0}) == CENTRIK_OK);
  for (int64_t i = 0; is_finite && i < count_stored_values(matrix); i++)
    REQUIRE(isfinite(get_value(matrix, i)));
  for (int64_t row = 0; row < table->row_count; row++) {
    REQUIRE(table_get_kept_row(table, table_get_file_row(table, row)) == row);
    REQUIRE(!table->weights || (isfinite(table->weights[row]) && table->weights[row] >= 0));
    REQUIRE(!table->ids || strlen(table->ids[row]) < INT32_MAX);
  }
  for (int64_t site = 0; table->site_ids && site < table->site_count; site++)
    REQUIRE(strlen(table->site_ids[site]) < INT32_MAX);
}

/* A gzip file takes the same code path as a pipe, and must yield the same table. */
static void check_compressed(arena *arena, const sample *sample, const char *name,
                             const table *plain) {
  const char **paths = arena_allocate(arena, 2, sizeof *paths);
  REQUIRE(paths);
  paths[0] = arena_format(arena, "%s.gz", name);
  paths[1] = "other";
  write_file(paths[0], sample->first);
  table table;
  REQUIRE(load_table(arena, get_table_options(sample, paths), &table) == CENTRIK_OK);
  REQUIRE(table.row_count == plain->row_count);
  REQUIRE(count_stored_values(&table.matrix) == count_stored_values(&plain->matrix));
  for (int64_t i = 0; i < count_stored_values(&table.matrix); i++) {
    double value = get_value(&table.matrix, i), expected = get_value(&plain->matrix, i);
    REQUIRE(value == expected || (isnan(value) && isnan(expected)));
  }
}

/* The second pass, which copies the rows, must find as many rows as the first. */
static void check_writing(arena *arena, const table *table) {
  output_set *set = NULL;
  output *output = NULL;
  int32_t *labels = arena_allocate(arena, (size_t)table->row_count, sizeof *labels);
  if (check_labelled_table(NULL, table, &(added_columns){.names = {"cluster"}}) != CENTRIK_OK)
    return;
  REQUIRE(labels && output_set_create(arena, &set) == CENTRIK_OK);
  REQUIRE(output_add(set, "--output", "/dev/null", &output) == CENTRIK_OK);
  REQUIRE(write_labelled_table(output, table,
                               &(added_columns){.names = {"cluster"}, .labels = labels}) ==
          CENTRIK_OK);
}

static centrik_status read_lists(arena *arena, const sample *sample, const table *table) {
  centrik_row_list rows = {0};
  centrik_matrix centers;
  labelling labelling = {0};
  const char *list = get_option_value(sample, "rows");
  if (list) TRY(table_find_rows(arena, table, "--keep", list, &rows));
  for (int64_t i = 0; i < rows.count; i++)
    REQUIRE(rows.rows[i] >= 0 && rows.rows[i] < table->site_count);
  if (get_option_value(sample, "labels")) TRY(table_load_labels(arena, table, "other", &labelling));
  for (int64_t row = 0; labelling.labels && row < table->row_count; row++)
    REQUIRE(labelling.labels[row] >= -1 && labelling.labels[row] < labelling.count);
  bool has_centers =
      get_option_value(sample, "centers") && get_table_options(sample, NULL).kind < TABLE_MATRIX;
  return has_centers ? table_load_centers(arena, table, "other", &centers) : CENTRIK_OK;
}

static bool is_compressed_file(arena *arena, const char *path) {
  input_file file;
  stream *stream = NULL;
  REQUIRE(input_file_open(arena, path, &file) == CENTRIK_OK);
  REQUIRE(stream_open(arena, &file, &stream) == CENTRIK_OK);
  return stream_is_compressed(stream);
}

centrik_status read_table(arena *arena, const sample *sample, const char *name) {
  const char *paths[] = {name, "other"};
  table table;
  write_file(name, sample->first);
  if (sample->second.bytes) write_file("other", sample->second);
  TRY(load_table(arena, get_table_options(sample, paths), &table));
  table_options options = get_table_options(sample, paths);
  check_table(&table, !should_keep_missing(&options) && options.kind != TABLE_MATRIX);
  bool is_plain = !has_gzip_extension(name) && !is_compressed_file(arena, name);
  if (is_plain && get_option_value(sample, "gzip")) check_compressed(arena, sample, name, &table);
  check_writing(arena, &table);
  return read_lists(arena, sample, &table);
}
