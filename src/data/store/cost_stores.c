#include "data/store/cost_stores.h"

#include "data/graph/shortest_paths.h"
#include "data/store/matrix_upload.h"

// NOLINTBEGIN(readability-non-const-parameter): the signatures are those of row_store_methods
static centrik_status load_center_sites(const row_store *store, job *job,
                                        const centrik_matrix *centers, double *points,
                                        value_range *range) {
  (void)range;
  return read_site_indices(centers, store->shape.site_count, points, job->arena.error_state);
}

static centrik_status fetch_indices(const row_store *store, communicator *communicator,
                                    const int64_t *rows, int64_t count, double *values,
                                    error_state *error_state) {
  (void)store, (void)communicator, (void)error_state;
  for (int64_t i = 0; i < count; i++) values[i] = (double)rows[i];
  return CENTRIK_OK;
}

/* An index is its own point. */
static void keep_indices(const row_store *store, double *values, int64_t count) {
  (void)store, (void)values, (void)count;
}
// NOLINTEND(readability-non-const-parameter)

static store_shape get_matrix_shape(const row_store *store) {
  int64_t site_count = store->matrix->columns;
  return (store_shape){
      .site_count = site_count, .column_count = site_count, .center_width = 1, .point_width = 1};
}

static double get_matrix_cost(const row_store *store, int64_t row, int64_t site) {
  return transform_cost(&store->transform, matrix_get_entry(store->matrix, row, site));
}

static int64_t find_cheapest_site(const row_store *store, int64_t row, const bool *is_excluded) {
  int64_t best_site = -1;
  double min_cost = INFINITY;
  bool is_square = store->shape.site_count == store->matrix->rows;
  for (int64_t site = 0; site < store->shape.site_count; site++) {
    if (is_excluded && is_excluded[site]) continue;
    double cost = get_matrix_cost(store, row, site);
    if (cost > min_cost || (cost == min_cost && (site != row || !is_square))) continue;
    min_cost = cost;
    best_site = site;
  }
  return best_site;
}

const row_store_methods precomputed_store_methods = {.get_shape = get_matrix_shape,
                                                     .upload_block = upload_matrix_block,
                                                     .load_centers = load_center_sites,
                                                     .fetch_rows = fetch_indices,
                                                     .convert_to_points = keep_indices,
                                                     .get_cost = get_matrix_cost,
                                                     .find_nearest_site = find_cheapest_site};

/* Path lengths are transformed one at a time, as rows of one column. */
static store_shape get_graph_shape(const row_store *store) {
  return (store_shape){
      .site_count = store->matrix->columns, .column_count = 1, .center_width = 1, .point_width = 1};
}

/* Uploads nothing, and extends the range by a large cost and by the smallest positive one. */
static centrik_status measure_graph_block(const row_store *store, block_upload *upload,
                                          block *block) {
  const transform *transform = &store->transform;
  const path_finder *finder = store->path_finder;
  double min_cost = fmin(finder->graph.min_positive_length, finder->large_cost);
  double costs[] = {round_to_storage(transform->storage_type, finder->large_cost),
                    round_to_storage(transform->storage_type, min_cost)};
  float floats[2];
  transform_apply(transform, costs, 2);
  round_and_measure(transform->precision, transform->grid, costs, 2, floats, upload->range);
  block->values = NULL;
  block->offset = block->stride = 0;
  return CENTRIK_OK;
}

static double get_path_cost(const row_store *store, int64_t row, int64_t site) {
  return transform_cost(&store->transform,
                        find_path_length(store->path_finder, (int)row, (int)site));
}

/* Returns a lower (side = -1) or upper (side = 1) bound on the transformed cost of a path whose
 * edges, summed in the opposite direction, give `length`. */
static double bound_reversed_cost(const row_store *store, double length, int side) {
  double relative_error =
      length < store->path_finder->no_path_cost ? (double)store->matrix->rows * 0x1p-51 : 0;
  return transform_cost(&store->transform, length * (1 + side * relative_error));
}

/* One search from the row decides all but near ties, which get a search from their site. */
static int64_t find_nearest_node(const row_store *store, int64_t row, const bool *is_excluded) {
  if (!is_excluded || !is_excluded[row]) return row;
  const double *lengths = find_paths_from_row(store->path_finder, (int)row);
  double min_length = INFINITY;
  for (int64_t site = 0; site < store->shape.site_count; site++) {
    if (!is_excluded[site]) min_length = fmin(min_length, lengths[site]);
  }
  int64_t best_site = -1;
  double min_cost = bound_reversed_cost(store, min_length, 1);
  for (int64_t site = store->shape.site_count - 1; site >= 0; site--) {
    double cost = is_excluded[site] ? NAN : bound_reversed_cost(store, lengths[site], -1);
    if (cost <= min_cost && cost < bound_reversed_cost(store, lengths[site], 1))
      cost = get_path_cost(store, row, site);
    if (!(cost <= min_cost)) continue;
    min_cost = cost;
    best_site = site;
  }
  return best_site;
}

const row_store_methods graph_store_methods = {.get_shape = get_graph_shape,
                                               .upload_block = measure_graph_block,
                                               .load_centers = load_center_sites,
                                               .fetch_rows = fetch_indices,
                                               .convert_to_points = keep_indices,
                                               .get_cost = get_path_cost,
                                               .find_nearest_site = find_nearest_node};
