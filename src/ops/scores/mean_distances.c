#include "ops/scores/mean_distances.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "data/input/matrix.h"
#include "data/sparse/sparse_dataset.h"
#include "ops/common/point_set.h"
#include "ops/common/sparse_points.h"

#include <string.h>

typedef struct reduction {
  const dataset *dataset;
  const int32_t *labels;
  int64_t labelled_count;
  point_groups groups;
  replicated_array *points;
  replicated_array *offsets;
  replicated_array *inverse_sizes;
} reduction;

/* Writes the groups' `count` sites to reduction->points. They are fetched one at a time, so that
 * they are never all in memory as doubles. */
static centrik_status upload_dense_sites(const reduction *reduction, int count) {
  const dataset *dataset = reduction->dataset;
  int64_t column_count = dataset->column_count;
  centrik_type precision = dataset->store->transform.precision;
  size_t point_bytes = (size_t)column_count * get_type_size(precision);
  double *point = NULL;
  char *values = NULL;
  ALLOCATE(dataset->arena, point, column_count);
  ALLOCATE(dataset->arena, values, count * point_bytes);
  for (int i = 0; i < count; i++) {
    TRY(dataset_fetch_points(dataset, &reduction->groups.sites[i], 1, point));
    narrow_values(precision, point, column_count, values + i * point_bytes);
  }
  return replicated_write(reduction->points, values, count * point_bytes);
}

/* Creates reduction->points, with the groups' `count` points. */
static centrik_status upload_points(reduction *reduction, int count) {
  const dataset *dataset = reduction->dataset;
  if (!reduction->groups.sites) {
    point_set *centers = NULL;
    TRY(point_set_create(dataset, count, false, &centers));
    reduction->points = centers->values;
    return point_set_write(centers, dataset->store->given_centers, count);
  }
  if (dataset->has_site_points) {
    TRY(packed_sites_create(dataset, &reduction->points));
    return packed_sites_write(reduction->points,
                              (centrik_row_list){reduction->groups.sites, count});
  }
  TRY(replicated_reals_create(dataset, count * dataset->column_count, &reduction->points));
  TRY_SCOPED(dataset->arena, upload_dense_sites(reduction, count));
  return CENTRIK_OK;
}

/* Creates and fills the replicated arrays of `reduction`. */
static centrik_status upload_groups(reduction *reduction) {
  const dataset *dataset = reduction->dataset;
  int count = reduction->groups.count;
  const int32_t *offsets = reduction->groups.offsets;
  double *inverse_sizes = NULL;
  ALLOCATE(dataset->arena, inverse_sizes, count);
  for (int i = 0; i < count; i++)
    inverse_sizes[i] = 1 / (double)max_int64(offsets[i + 1] - offsets[i], 1);
  TRY(replicated_reals_create(dataset, count, &reduction->inverse_sizes));
  TRY(replicated_reals_write(reduction->inverse_sizes, inverse_sizes, count));
  TRY(replicated_create(dataset, (count + 1) * sizeof *offsets, &reduction->offsets));
  TRY(replicated_write(reduction->offsets, offsets, (count + 1) * sizeof *offsets));
  return upload_points(reduction, offsets[count]);
}

/* Copies one block's labels to `values`, and adds its labelled rows to labelled_count. */
static void copy_block_labels(void *user, const block *block, void *values) {
  reduction *reduction = user;
  const int32_t *labels = reduction->labels + block->first_row;
  memcpy(values, labels, (size_t)block->row_count * sizeof *labels);
  for (int i = 0; i < block->row_count; i++) reduction->labelled_count += labels[i] >= 0;
}

static centrik_status run_reduction(reduction *reduction, double *intra_means,
                                    double *inter_means) {
  if (reduction->groups.sites) TRY(view_with_site_points(&reduction->dataset));
  const dataset *dataset = reduction->dataset;
  int group_count = reduction->groups.count;
  row_array *labels = NULL;
  row_array *intra_array = NULL;
  row_array *inter_array = NULL;
  TRY(upload_groups(reduction));
  TRY(row_array_create(dataset, sizeof(int32_t), &labels));
  TRY(row_array_visit(labels, ACCESS_WRITE, copy_block_labels, reduction));
  TRY(row_reals_create(dataset, 1, &intra_array));
  TRY(row_reals_create(dataset, 1, &inter_array));
  double padded_point_count = reduction->groups.offsets[group_count] + 8.0 * group_count;
  double labelled_fraction = (double)reduction->labelled_count / (double)dataset->row_count;
  double operations_per_row =
      2 * (double)(dataset->column_count + 8) * padded_point_count * labelled_fraction + 16;
  TRY(run_pass(dataset,
               &(pass){.kernel = KERNEL_COMPUTE_MEAN_DISTANCES,
                       .needs_distances = true,
                       .operations_per_row = operations_per_row,
                       .arguments = {ROWS_ARGUMENT("labels", labels),
                                     REPLICATED_ARGUMENT("point_values", reduction->points),
                                     REPLICATED_ARGUMENT("offsets", reduction->offsets),
                                     REPLICATED_ARGUMENT("inverse_sizes", reduction->inverse_sizes),
                                     INT_ARGUMENT("group_count", group_count),
                                     ROWS_ARGUMENT("intra_means", intra_array),
                                     ROWS_ARGUMENT("inter_means", inter_array)}}));
  TRY(row_reals_read(intra_array, intra_means));
  return row_reals_read(inter_array, inter_means);
}

centrik_status compute_mean_distances(const dataset *dataset, const int32_t *labels,
                                      point_groups groups, double *intra_means,
                                      double *inter_means) {
  reduction reduction = {.dataset = dataset, .labels = labels, .groups = groups};
  TRY_SCOPED(dataset->arena, run_reduction(&reduction, intra_means, inter_means));
  return CENTRIK_OK;
}
