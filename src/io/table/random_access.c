#include "io/table/random_access.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "io/array/array.h"
#include "io/table/reader/partition.h"
#include "io/table/reader/report.h"
#include "io/table/reader/sources.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct worker {
  array_request request;
  error_state error_state;
  centrik_status status;
  bool has_invalid_row; /* a row must be skipped or rejected, which the reader does */
} worker;

typedef struct fetcher {
  const reader *reader;
  centrik_matrix shape;
  centrik_row_list skipped_rows;
  bool uses_all_columns; /* all columns are selected, in file order */
  bool validates; /* true in the first pass; later passes check that the files are unchanged */
  worker *workers;
  /* The current request, in file rows. If `values` is NULL the rows are only validated. */
  int64_t first_row;
  int64_t row_count;
  char *values;
  int thread_count;
} fetcher;

#define DEFINE_VALIDATOR(name, real, max_value)                                                    \
  static bool name(const real *values, int64_t rows, int64_t columns, table_kind kind) {           \
    real min_value = kind == TABLE_MATRIX ? 0 : -(max_value);                                      \
    int is_valid = 1;                                                                              \
    for (int64_t i = 0; i < rows * columns; i++) {                                                 \
      is_valid &= (values[i] >= min_value) & (values[i] <= (max_value));                           \
    }                                                                                              \
    for (int64_t row = 0; kind == TABLE_UNIT_VECTORS && row < rows; row++) {                       \
      int64_t column = 0;                                                                          \
      while (column < columns && values[row * columns + column] == 0) column++;                    \
      is_valid &= column < columns;                                                                \
    }                                                                                              \
    return is_valid;                                                                               \
  }

DEFINE_VALIDATOR(are_floats_valid, float, FLT_MAX)
DEFINE_VALIDATOR(are_doubles_valid, double, DBL_MAX)

static bool are_compact_rows_valid(centrik_type type, const char *values, int64_t rows,
                                   int64_t columns, table_kind kind) {
  enum { CHUNK_VALUES = 1024 };
  bool needs_direction = kind == TABLE_UNIT_VECTORS;
  if (get_type_size(type) == 1 && !needs_direction) return true;
  for (int64_t row = 0; row < rows; row++) {
    bool has_direction = false;
    for (int64_t column = 0; column < columns; column += CHUNK_VALUES) {
      float floats[CHUNK_VALUES];
      int64_t count = min_int64(CHUNK_VALUES, columns - column);
      widen_to_floats(type, values + (size_t)(row * columns + column) * get_type_size(type), count,
                      floats);
      if (!are_floats_valid(floats, 1, count, TABLE_POINTS)) return false;
      for (int64_t j = 0; j < count && !has_direction; j++) has_direction = floats[j] != 0;
    }
    if (needs_direction && !has_direction) return false;
  }
  return true;
}

static size_t get_row_size(const fetcher *fetcher) {
  return (size_t)fetcher->shape.columns * get_type_size(fetcher->shape.type);
}

/* Copies the selected columns of request->values to `values`, in the order of their roles. */
static void gather_columns(const fetcher *fetcher, const source *source,
                           const array_request *request, char *values) {
  size_t size = get_type_size(request->type);
  const char *from = request->values;
  for (int64_t row = 0; row < request->row_count; row++, values += get_row_size(fetcher)) {
    for (int64_t column = 0; column < source->schema.column_count; column++, from += size) {
      if (source->roles[column] >= 0)
        memcpy(values + (size_t)source->roles[column] * size, from, size);
    }
  }
}

static void check_values(const fetcher *fetcher, worker *worker, const array_request *request,
                         const void *values) {
  table_kind kind = fetcher->reader->options.kind;
  int64_t columns = fetcher->shape.columns;
  if (is_compact_type(request->type)) {
    worker->has_invalid_row =
        !are_compact_rows_valid(request->type, values, request->row_count, columns, kind);
    return;
  }
  worker->has_invalid_row = request->type == CENTRIK_FLOAT32
                                ? !are_floats_valid(values, request->row_count, columns, kind)
                                : !are_doubles_valid(values, request->row_count, columns, kind);
}

/* Maps `count` rows from `row`. Returns NULL if they need conversion or are misaligned. */
static const void *map_array_rows(const fetcher *fetcher, const array *array, int64_t row,
                                  int64_t count) {
  if (count > array->row_count - row || !array_is_stored_as(array, fetcher->shape.type))
    return NULL;
  int64_t first_row_offset = array->file.start_offset + array->data_offset;
  if (first_row_offset % (int64_t)get_type_size(fetcher->shape.type) != 0) return NULL;
  return input_file_map(&array->file, array->data_offset + row * array_get_row_size(array),
                        (size_t)count * get_row_size(fetcher));
}

/* Validates through a mapping where possible: that caches the file in huge pages, which later
 * passes map much faster. */
static centrik_status validate_in_place(const fetcher *fetcher, worker *worker,
                                        const source *source, array_request *request) {
  const void *mapped =
      map_array_rows(fetcher, source->array, request->first_row, request->row_count);
  if (!mapped) TRY(array_read(source->array, request));
  check_values(fetcher, worker, request, mapped ? mapped : request->values);
  if (mapped) input_file_unmap(mapped, (size_t)request->row_count * get_row_size(fetcher));
  return CENTRIK_OK;
}

/* Reads or validates file rows [row, end) on one thread. Stops at the first invalid row. */
static centrik_status fetch_rows(const fetcher *fetcher, worker *worker, int64_t row, int64_t end) {
  const source *source = fetcher->reader->sources;
  for (int64_t source_first_row = 0; row < end && !worker->has_invalid_row;) {
    while (row >= source_first_row + source->array->row_count)
      source_first_row += source++->array->row_count;
    char *values = fetcher->values ? fetcher->values +
                                         (size_t)(row - fetcher->first_row) * get_row_size(fetcher)
                                   : NULL;
    array_request request = worker->request;
    request.first_row = row - source_first_row;
    request.row_count = min_int64(request.row_count, end - row);
    if (values && fetcher->uses_all_columns) request.values = values;
    if (!values) {
      TRY(validate_in_place(fetcher, worker, source, &request));
    } else {
      TRY(array_read(source->array, &request));
      if (!fetcher->validates)
        TRY(input_file_check_unchanged(&source->array->file, request.error_state));
      if (!fetcher->uses_all_columns) gather_columns(fetcher, source, &request, values);
      if (fetcher->validates) check_values(fetcher, worker, &request, request.values);
    }
    row += request.row_count;
  }
  return CENTRIK_OK;
}

static void run_fetch_thread(void *user, int index) {
  const fetcher *fetcher = user;
  int64_t rows_per_thread = ceil_divide(fetcher->row_count, fetcher->thread_count);
  worker *worker = &fetcher->workers[index];
  worker->status =
      fetch_rows(fetcher, worker, fetcher->first_row + index * rows_per_thread,
                 fetcher->first_row + min_int64((index + 1) * rows_per_thread, fetcher->row_count));
}

/* Reads `count` file rows from `first` on into `values`, or only validates them if that is NULL. */
static centrik_status fetch_in_parallel(fetcher *fetcher, int64_t first, int64_t count,
                                        void *values) {
  fetcher->first_row = first;
  fetcher->row_count = count;
  fetcher->values = values;
  fetcher->thread_count = (int)clamp_int64(count / fetcher->workers->request.row_count / 2, 1,
                                           fetcher->reader->set.thread_count);
  parallel_run(fetcher->thread_count, run_fetch_thread, fetcher);
  for (const worker *worker = fetcher->workers; worker < fetcher->workers + fetcher->thread_count;
       worker++) {
    if (worker->status == CENTRIK_OK) continue;
    return FAIL(fetcher->reader->context.arena->error_state, worker->status, "%s",
                worker->error_state.message);
  }
  return CENTRIK_OK;
}

static bool uses_all_columns(const source *source) {
  int64_t column = 0;
  while (column < source->schema.column_count && source->roles[column] == column) column++;
  return column == source->schema.column_count;
}

static centrik_status fetcher_init(arena *arena, const table *table, fetcher *fetcher) {
  const reader *reader = table->reader;
  const array *widest = reader->sources->array;
  for (int i = 1; i < reader->options.path_count; i++) {
    const array *array = reader->sources[i].array;
    if (array_get_row_size(array) > array_get_row_size(widest)) widest = array;
  }
  *fetcher = (struct fetcher){.reader = reader,
                              .shape = table->matrix,
                              .skipped_rows = table->skipped_rows,
                              .uses_all_columns = uses_all_columns(reader->sources)};
  ALLOCATE(arena, fetcher->workers, reader->set.thread_count);
  for (worker *worker = fetcher->workers; worker < fetcher->workers + reader->set.thread_count;
       worker++) {
    TRY(array_request_init(arena, widest, table->matrix.type, &worker->request));
    worker->request.error_state = &worker->error_state;
  }
  return CENTRIK_OK;
}

static int64_t get_partition_start(const table *table, int64_t index) {
  return table->matrix.rows * index / max_int64(table->reader->options.partition.rank_count, 1);
}

static int64_t count_local_rows(const table *table) {
  int64_t rank = table->reader->options.partition.rank;
  return get_partition_start(table, rank + 1) - get_partition_start(table, rank);
}

/* Collective. Validates this rank's rows, and stores them in `values` unless that is NULL. */
static centrik_status validate_local_rows(arena *arena, const table *table, void *values,
                                          bool *is_valid) {
  fetcher fetcher;
  TRY(fetcher_init(arena, table, &fetcher));
  fetcher.validates = true;
  table_partition partition = table->reader->options.partition;
  TRY(fetch_in_parallel(&fetcher, get_partition_start(table, partition.rank),
                        count_local_rows(table), values));
  *is_valid = true;
  for (int index = 0; index < fetcher.thread_count; index++)
    *is_valid &= !fetcher.workers[index].has_invalid_row;
  return partition.rank_count > 1 ? allreduce_and(partition.communicator, is_valid) : CENTRIK_OK;
}

centrik_status load_random_access_rows(arena *arena, bool keep_in_memory, table *table,
                                       bool *is_loaded) {
  reader *reader = table->reader;
  table_kind kind = reader->options.kind;
  *is_loaded = false;
  if (kind == TABLE_COORDINATES || !uses_all_columns(reader->sources)) return CENTRIK_OK;
  centrik_matrix *matrix = &table->matrix;
  *matrix = (centrik_matrix){.type = select_row_type(reader),
                             .columns = reader->sources->schema.column_count};
  for (int i = 0; i < reader->options.path_count; i++)
    matrix->rows += reader->sources[i].array->row_count;
  arena_entry *mark = arena_mark(arena);
  void *values = NULL;
  if (keep_in_memory) {
    values = arena_allocate(arena, (size_t)(count_local_rows(table) * matrix->columns),
                            get_type_size(matrix->type));
    if (!values) return CENTRIK_ERROR_MEMORY;
  }
  TRY_SCOPED(arena, validate_local_rows(arena, table, values, is_loaded));
  if (!*is_loaded) {
    arena_rewind(arena, mark);
    return CENTRIK_OK;
  }
  *(reader->options.partition.rank_count > 1 ? &table->local_values : &matrix->values) = values;
  reader->report.file_row_count = matrix->rows;
  return finalize_report(reader);
}

/* Returns the file row of kept row `first`, and reduces *count so that the range contains no
 * skipped row. */
static int64_t find_contiguous_run(const fetcher *fetcher, int64_t first, int64_t *count) {
  const table rows = {.skipped_rows = fetcher->skipped_rows};
  int64_t file_row = table_get_file_row(&rows, first);
  int64_t skipped_before = file_row - first;
  if (skipped_before < rows.skipped_rows.count)
    *count = min_int64(*count, rows.skipped_rows.rows[skipped_before] - file_row);
  return file_row;
}

/* The centrik_read_fn of the table; `user` is the fetcher. */
static int read_kept_rows(void *user, int64_t first, int64_t count, void *values) {
  fetcher *fetcher = user;
  if (first < 0 || count > fetcher->shape.rows - first) return 1;
  for (int64_t done = 0; done < count;) {
    int64_t run_length = count - done;
    int64_t file_row = find_contiguous_run(fetcher, first + done, &run_length);
    if (fetch_in_parallel(fetcher, file_row, run_length,
                          (char *)values + (size_t)done * get_row_size(fetcher)))
      return 1;
    done += run_length;
  }
  return 0;
}

static const void *map_rows(void *user, int64_t first, int64_t count) {
  const fetcher *fetcher = user;
  const source *source = fetcher->reader->sources;
  int64_t run_length = count;
  int64_t row = find_contiguous_run(fetcher, first, &run_length);
  while (row >= source->array->row_count) row -= source++->array->row_count;
  return run_length < count ? NULL : map_array_rows(fetcher, source->array, row, count);
}

static void unmap_rows(void *user, const void *values, int64_t count) {
  input_file_unmap(values, (size_t)count * get_row_size(user));
}

centrik_status attach_random_access_reader(arena *arena, table *table) {
  static const centrik_lender lender = {map_rows, unmap_rows};
  fetcher *fetcher = NULL;
  ALLOCATE(arena, fetcher, 1);
  TRY(fetcher_init(arena, table, fetcher));
  table->matrix.read = read_kept_rows;
  table->matrix.user = fetcher;
  table->matrix.lender = fetcher->uses_all_columns ? &lender : NULL;
  return CENTRIK_OK;
}
