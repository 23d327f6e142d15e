#include "data/store/dense_store.h"

#include "data/input/validation.h"
#include "data/sparse/sparse_rows.h"
#include "data/store/matrix_upload.h"

#include <string.h>

static store_shape get_shape(const row_store *store) {
  transform row_form = {.column_count = store->matrix->columns,
                        .interpretation = store->transform.interpretation};
  return (store_shape){.site_count = store->matrix->rows,
                       .column_count = row_form.column_count,
                       .center_width = row_form.column_count,
                       .point_width = get_transformed_width(&row_form)};
}

static void convert_to_points(const row_store *store, double *values, int64_t count) {
  transform_points(&store->transform, values, count);
}

static centrik_status load_centers(const row_store *store, job *job, const centrik_matrix *centers,
                                   double *points, value_range *range) {
  TRY(matrix_read_doubles(centers, 0, centers->rows, points, job->arena.error_state));
  TRY(convert_rows(job, centers, &store->transform, 0, centers->rows, NO_DESTINATION, range));
  TRY(validate_range(job, *range, centers, &store->transform, "center", 0));
  convert_to_points(store, points, centers->rows);
  return CENTRIK_OK;
}

/* Ranks exchange the rows in the matrix's type, and widen them afterwards. */
static centrik_status fetch_rows(const row_store *store, communicator *communicator,
                                 const int64_t *rows, int64_t count, double *values,
                                 error_state *error_state) {
  const centrik_matrix *local = store->local.matrix;
  size_t row_bytes = (size_t)local->columns * get_type_size(local->type);
  for (int64_t i = 0; i < count; i++) {
    int64_t row = rows[i] - store->local.first_row;
    char *to = (char *)values + (size_t)i * row_bytes;
    if (row < 0 || row >= local->rows) {
      memset(to, 0, row_bytes);
    } else {
      TRY(matrix_read_rows(local, row, 1, to, error_state));
    }
  }
  TRY(comm_merge_bytes(communicator, values, (size_t)count * row_bytes));
  widen_in_place(local->type, CENTRIK_FLOAT64, values, count * local->columns);
  return CENTRIK_OK;
}

static int64_t find_nearest_site(const row_store *store, int64_t row, const bool *is_excluded) {
  return is_excluded && row < store->shape.site_count && is_excluded[row] ? -1 : row;
}

const row_store_methods dense_store_methods = {.get_shape = get_shape,
                                               .upload_block = upload_matrix_block,
                                               .load_centers = load_centers,
                                               .fetch_rows = fetch_rows,
                                               .convert_to_points = convert_to_points,
                                               .find_nearest_site = find_nearest_site};

static centrik_status upload_sparse_block(const row_store *store, block_upload *upload,
                                          block *block) {
  const sparse_rows *rows = store->sparse_rows;
  row_selection selection = {NULL, block->first_row, block->row_count};
  const void *buffer = rows->buffer;
  size_t bytes = gather_sparse_rows(rows, selection, NULL);
  if (block->row_count < store->matrix->rows)
    TRY(copy_sparse_rows(rows, selection, &upload->job->arena, &buffer, &bytes));
  block->stride = 0;
  return wrap_host_block(upload, buffer, bytes, store->transform.precision, block);
}

/* Only the blocks are sparse: fetched rows and given centers are dense. */
const row_store_methods sparse_store_methods = {.get_shape = get_shape,
                                                .upload_block = upload_sparse_block,
                                                .load_centers = load_centers,
                                                .fetch_rows = fetch_rows,
                                                .convert_to_points = convert_to_points,
                                                .find_nearest_site = find_nearest_site};

/* A subset's matrices are callbacks that read from the parent store. */
typedef struct subset_store {
  row_store store;
  centrik_matrix matrix;
  centrik_matrix local_matrix;
  sparse_rows sparse_rows;
  const row_store *parent;
  const int64_t *rows;
  communicator *communicator;
  error_state *error_state;
} subset_store;

static int read_subset_rows(void *user, int64_t first, int64_t count, void *values) {
  const subset_store *subset = user;
  return (int)subset->parent->methods->fetch_rows(subset->parent, subset->communicator,
                                                  subset->rows + first, count, values,
                                                  subset->error_state);
}

static int read_local_subset_rows(void *user, int64_t first, int64_t count, void *values) {
  const subset_store *subset = user;
  const int64_t *rows = subset->rows + subset->store.local.first_row + first;
  return (int)subset->parent->methods->fetch_rows(subset->parent, NULL, rows, count, values,
                                                  subset->error_state);
}

centrik_status dense_store_create_subset(const row_store *parent, communicator *communicator,
                                         arena *arena, const int64_t *rows, int64_t count,
                                         const row_store **created) {
  int64_t first_local = 0;
  while (first_local < count && rows[first_local] < parent->local.first_row) first_local++;
  int64_t end_local = first_local;
  while (end_local < count &&
         rows[end_local] < parent->local.first_row + parent->local.matrix->rows)
    end_local++;
  int64_t column_count = parent->shape.center_width;
  subset_store *subset = NULL;
  ALLOCATE(arena, subset, 1);
  *subset = (subset_store){
      .store = {.methods = &dense_store_methods,
                .matrix = &subset->matrix,
                .local = {&subset->local_matrix, first_local},
                .transform = parent->transform,
                .range = parent->range,
                .max_magnitude = parent->max_magnitude,
                .median = parent->median,
                .given_centers = parent->given_centers,
                .is_subset = true},
      .matrix = {CENTRIK_FLOAT64, count, column_count, .read = read_subset_rows, .user = subset},
      .local_matrix = {CENTRIK_FLOAT64, end_local - first_local, column_count,
                       .read = read_local_subset_rows, .user = subset},
      .parent = parent,
      .rows = rows,
      .communicator = communicator,
      .error_state = arena->error_state};
  subset->store.shape = get_shape(&subset->store);
  *created = &subset->store;
  if (!parent->sparse_rows) return CENTRIK_OK;
  subset->sparse_rows = *parent->sparse_rows;
  subset->store.sparse_rows = &subset->sparse_rows;
  return copy_sparse_rows(parent->sparse_rows, (row_selection){rows, 0, count}, arena,
                          &subset->sparse_rows.buffer, &(size_t){0});
}
