#include "io/table/load.h"

#include "base/cgroup.h"
#include "base/condensed.h"
#include "io/array/array.h"
#include "io/table/costs/cost_list.h"
#include "io/table/costs/numeric_keys.h"
#include "io/table/encoder.h"
#include "io/table/graph.h"
#include "io/table/partition_join.h"
#include "io/table/random_access.h"
#include "io/table/reader/partition.h"
#include "io/table/reader/reader.h"
#include "io/table/reader/sources.h"
#include "io/table/sparse_collector.h"
#include "io/table/table_join.h"

#include <math.h>
#include <string.h>

/* Sets the skipped rows, weights and ids of `table`; for an edge list, builds the graph. */
static centrik_status attach_metadata(arena *arena, const row_metadata *metadata, table *table) {
  const reader *reader = table->reader;
  table->skipped_rows = (centrik_row_list){BUFFER_ITEMS(metadata->skipped_rows, int64_t),
                                           reader->report.skipped_row_count};
  if (metadata->weights->size) table->weights = BUFFER_ITEMS(metadata->weights, double);
  if (metadata->demands->size) table->demands = BUFFER_ITEMS(metadata->demands, double);
  if (metadata->group_names->size) table->group_names = metadata->group_names->bytes;
  if (reader->options.is_cost_list)
    return build_matrix_from_cost_list(arena, reader->report.columns.names, metadata->ids,
                                       table->matrix.values, table);
  if (reader->options.kind == TABLE_EDGES)
    return build_graph_from_edges(&reader->context, metadata->ids, table);
  if (!reader->selection.has_ids) return CENTRIK_OK;
  const char **ids = NULL;
  TRY(byte_buffer_list_strings(arena, metadata->ids, table->matrix.rows, &ids));
  *(reader->selection.has_implicit_ids ? &table->implicit_ids : &table->ids) = ids;
  return CENTRIK_OK;
}

static centrik_status open_reader(arena *arena, const table_options *options, table *table) {
  *table = (struct table){0};
  TRY(reader_open(arena, options, &table->reader));
  table->reader->defers_weights = true;
  table->report = &table->reader->report;
  return CENTRIK_OK;
}

/* Collective. Collects this rank's rows after a speculative seek. If that fails on any rank,
 * rewinds to mark_before_open and reads again by scanning. Then joins the partitions. */
static centrik_status collect_partition(arena *arena, arena_entry *mark_before_open,
                                        row_storage storage, table *table, row_metadata *metadata) {
  table_options options = table->reader->options;
  table->reader->seeks_speculatively = true;
  bool is_complete = collect_rows(arena, storage, table, metadata) == CENTRIK_OK;
  for (int i = 0; i < options.path_count; i++)
    is_complete &= !table->reader->sources[i].is_split_inside_quotes;
  TRY(allreduce_and(options.partition.communicator, &is_complete));
  if (!is_complete) {
    arena_rewind(arena, mark_before_open);
    TRY(open_reader(arena, &options, table));
    TRY(collect_rows(arena, storage, table, metadata));
  }
  return join_partitions(arena, table, metadata);
}

/* Reads a matrix of one row into memory if it is on disk, so that it can be reshaped. */
static centrik_status load_single_row(arena *arena, centrik_matrix *matrix) {
  if (matrix->values || matrix->rows > 1) return CENTRIK_OK;
  char *row = NULL;
  ALLOCATE(arena, row, (size_t)matrix->columns * get_type_size(matrix->type));
  if (matrix->read(matrix->user, 0, 1, row) != 0) return CENTRIK_ERROR_IO;
  *matrix =
      (centrik_matrix){.type = matrix->type, .rows = 1, .columns = matrix->columns, .values = row};
  return CENTRIK_OK;
}

/* Expands a condensed matrix of one distance to 2 x 2, as the library would read it as a 1 x 1
 * matrix. */
static centrik_status expand_single_distance(arena *arena, centrik_matrix *matrix) {
  size_t size = get_type_size(matrix->type);
  char *square = NULL;
  ALLOCATE(arena, square, 4 * size);
  memcpy(square + size, matrix->values, size);
  memcpy(square + 2 * size, square + size, size);
  *matrix = (centrik_matrix){.type = matrix->type, .rows = 2, .columns = 2, .values = square};
  return CENTRIK_OK;
}

/* A single column or row is a condensed matrix, except for a row with one cost per site of a
 * model, which is a row to predict. */
static bool is_condensed(const table *table) {
  const centrik_matrix *matrix = &table->matrix;
  const column_set *required = table->reader->options.required_columns;
  if (matrix->columns == 1) return true;
  return matrix->rows == 1 && !(required && required->count == matrix->columns);
}

static centrik_status interpret_as_condensed(arena *arena, table *table) {
  centrik_matrix *matrix = &table->matrix;
  int64_t count = matrix->rows * matrix->columns;
  int64_t point_count = get_condensed_row_count(count);
  if (point_count < 0) {
    return FAIL_DATA(&table->reader->context,
                     "%s has %lld distances in a line, but a condensed matrix has n(n-1)/2",
                     table->reader->sources->file.name, (long long)count);
  }
  if (table->weights || table->demands) {
    return FAIL_OPTION(&table->reader->context, "%s for a condensed matrix is a file",
                       table->weights ? IO_OPTION_WEIGHTS : IO_OPTION_DEMAND);
  }
  TRY(load_single_row(arena, matrix));
  matrix->rows = count;
  matrix->columns = 1;
  table->row_count = table->site_count = point_count;
  table->ids = table->site_ids = NULL;
  table->is_condensed = true;
  return count == 1 ? expand_single_distance(arena, matrix) : CENTRIK_OK;
}

/* Sets site_count and site_ids. A matrix's site ids are its column names. A square matrix uses
 * its row ids instead if it has no names, or if options->id is set. */
static centrik_status determine_sites(arena *arena, table *table) {
  const table_options *options = &table->reader->options;
  const column_set *columns = &table->report->columns;
  table->site_count = table->row_count;
  table->site_ids = table->ids;
  if (options->is_cost_list) {
    table->site_count = columns->count;
    table->site_ids = columns->names;
  }
  if (options->is_cost_list || options->kind != TABLE_MATRIX) return CENTRIK_OK;
  if (is_condensed(table)) return interpret_as_condensed(arena, table);
  table->site_count = table->matrix.columns;
  bool has_names = columns->has_header && strcmp(columns->names[0], "0") != 0;
  if (table->site_count != table->row_count) table->site_ids = NULL;
  if (has_names && !(options->id && table->site_ids)) table->site_ids = columns->names;
  return CENTRIK_OK;
}

/* Returns whether the arrays, once loaded, take less than half of the host's memory. */
static bool fits_in_memory(const reader *reader) {
  int64_t rows = 0;
  for (int i = 0; i < reader->options.path_count; i++) rows += reader->sources[i].array->row_count;
  return rows * reader->report.columns.count * (int64_t)get_type_size(select_row_type(reader)) <
         get_host_memory_bytes() / 2;
}

static centrik_status load_sparse_rows(arena *arena, table *table) {
  row_metadata metadata;
  TRY(collect_sparse_rows(arena, table, &metadata));
  return attach_metadata(arena, &metadata, table);
}

/* Opens the reader and sets table->matrix: by random access if all files allow it and all rows
 * are valid, else by collecting the reader's blocks. */
static centrik_status load_rows(arena *arena, const table_options *options, table *table) {
  arena_entry *mark_before_open = arena_mark(arena);
  bool is_partitioned = options->partition.rank_count > 1;
  bool is_random_access = false;
  bool is_loaded = false;
  TRY(open_reader(arena, options, table));
  if (table->reader->sources->sparse) return load_sparse_rows(arena, table);
  if (options->kind != TABLE_EDGES) TRY(check_random_access(table->reader, &is_random_access));
  /* The library narrows float64 as it reads, so holding it here would be a second copy. */
  bool can_hold_values = is_random_access && table->report->type == CENTRIK_FLOAT32 &&
                         !options->is_out_of_core && fits_in_memory(table->reader);
  bool keep_in_memory = !is_random_access || (can_hold_values && !is_partitioned);
  if (is_random_access) TRY(load_random_access_rows(arena, can_hold_values, table, &is_loaded));
  if (!is_loaded) {
    /* The library keeps an entire matrix or graph in memory, so spilling one would save nothing. */
    row_storage storage = options->kind >= TABLE_MATRIX ? STORE_IN_MEMORY : STORE_OR_SPILL;
    if (!keep_in_memory) storage = STORE_NOTHING;
    row_metadata metadata;
    TRY(is_partitioned ? collect_partition(arena, mark_before_open, storage, table, &metadata)
                       : collect_rows(arena, storage, table, &metadata));
    TRY(attach_metadata(arena, &metadata, table));
  }
  if (!keep_in_memory) TRY(attach_random_access_reader(arena, table));
  if (is_random_access && is_partitioned) attach_local_rows(table);
  return CENTRIK_OK;
}

/* An encoding depends on all rows, so each rank reads all of them, and then takes its partition. */
static centrik_status load_encoded_rows(arena *arena, const table_options *options, table *table) {
  table_options unpartitioned = *options;
  unpartitioned.partition = (table_partition){0};
  TRY(load_rows(arena, &unpartitioned, table));
  TRY(table_encode(arena, table));
  if (!options->partition.communicator) return CENTRIK_OK;
  table->reader->options.partition = options->partition;
  attach_local_rows(table);
  const centrik_matrix *all = &table->matrix;
  if (all->values) {
    table->local.values =
        (const char *)all->values +
        (size_t)(table->local_first_row * all->columns) * get_type_size(all->type);
    table->local.read = NULL;
  }
  return CENTRIK_OK;
}

centrik_status table_load(arena *arena, const table_options *options, table *table) {
  TRY((may_need_encoding(options) ? load_encoded_rows : load_rows)(arena, options, table));
  const reader *reader = table->reader;
  if (options->kind == TABLE_MATRIX) TRY(extract_numeric_keys(arena, table));
  if (options->kind != TABLE_EDGES) table->row_count = table->matrix.rows;
  TRY(determine_sites(arena, table));
  if (!reader_get_communicator(reader)) table->local = table->matrix;
  return join_value_files(arena, table);
}

centrik_status table_enable_all_rows(arena *arena, table *table) {
  if (table->matrix.values || table->matrix.read) return CENTRIK_OK;
  table_options unpartitioned = table->reader->options;
  unpartitioned.partition = (table_partition){0};
  struct table complete;
  TRY(table_load(arena, &unpartitioned, &complete));
  if (complete.row_count != table->row_count)
    return fail_as_changed(&table->reader->sources->file, arena->error_state);
  table->matrix = complete.matrix;
  return CENTRIK_OK;
}

centrik_status table_load_centers(arena *arena, const table *table, const char *path,
                                  centrik_matrix *centers) {
  /* A file of centers has only the selected columns, so their indices in the table do not apply. */
  /* A binary file has the encoded columns. */
  bool has_categories =
      table->report->encoding.dictionaries && get_array_format_by_extension(path) == ARRAY_NONE;
  column_set columns = has_categories ? table->report->unencoded_columns : table->report->columns;
  columns.file_column_count = 0;
  table_options options = {.paths = &path,
                           .path_count = 1,
                           .required_columns = &columns,
                           .missing = MISSING_ERROR,
                           .totals = TOTALS_KEEP};
  if (table->reader->options.kind == TABLE_COORDINATES) options.kind = TABLE_COORDINATES;
  if (has_categories) {
    options.is_mixed = table->reader->options.is_mixed;
    options.required_encoding = table->report->encoding;
  }
  struct table file;
  TRY(open_reader(arena, &options, &file));
  TRY(collect_rows(arena, STORE_IN_MEMORY, &file, &(row_metadata){0}));
  if (has_categories) TRY(table_encode(arena, &file));
  *centers = file.matrix;
  if (table->matrix.type == CENTRIK_FLOAT64 || centers->type != CENTRIK_FLOAT64) return CENTRIK_OK;
  /* Centers of a float32 table were written with the shortest float32 digits, so round them to
   * float32. */
  double *values = (double *)centers->values;
  for (int64_t i = 0; i < centers->rows * centers->columns; i++) {
    if (isfinite((float)values[i])) values[i] = (float)values[i];
  }
  return CENTRIK_OK;
}
