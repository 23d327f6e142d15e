#include "data/dataset/create.h"

#include "base/numbers.h"
#include "data/dataset/compact_blocks.h"
#include "data/dataset/layout.h"
#include "data/dataset/weights.h"
#include "data/input/column_ranges.h"
#include "data/input/distributed_matrix.h"
#include "data/input/fit_transform.h"
#include "data/input/validation.h"
#include "data/sparse/sparse_dataset.h"
#include "data/store/cost_stores.h"
#include "data/store/dense_store.h"

#include <float.h>

/* From this max_magnitude on, differences far below it still have normal squares. */
#define MIN_SAFE_MAGNITUDE 0x1p-20
/* The centers of a prediction stay this far below the values that saturate. */
#define MAX_CENTER_MAGNITUDE (MAX_SAFE_MAGNITUDE * 0x1p-10)
/* In double precision, values and weights that span more than this ratio are scaled up to
 * MAX_WIDE_MAGNITUDE, where a sum of squares over all rows and columns is still finite. */
#define MIN_NARROW_RATIO 0x1p-400
#define MAX_WIDE_MAGNITUDE 0x1p480

static const row_store_methods *select_store_methods(const dataset_request *request) {
  if (request->path_finder) return &graph_store_methods;
  if (matrix_is_sparse(request->matrix)) return &sparse_store_methods;
  return is_precomputed(get_metric(request->metric)) ? &precomputed_store_methods
                                                     : &dense_store_methods;
}

/* Sets every field that does not depend on a pass over the transformed rows. */
static centrik_status initialize_store(job *job, const dataset_request *request, row_store *store) {
  const metric *metric = get_metric(request->metric);
  *store = (row_store){.methods = select_store_methods(request),
                       .matrix = request->matrix,
                       .local = request->communicator ? request->local
                                                      : (local_partition){request->matrix, 0},
                       .transform = {.storage_type = get_storage_type(request->matrix),
                                     .precision = request->precision,
                                     .interpretation = metric->interpretation,
                                     .grid = select_grid(metric, request->precision),
                                     .is_categorical = request->is_categorical},
                       .no_path_cost = request->no_path_cost,
                       .path_finder = request->path_finder};
  store->shape = store->methods->get_shape(store);
  store->transform.column_count = store->shape.column_count;
  if (matrix_is_sparse(store->matrix)) {
    TRY(sparse_rows_create(&job->arena, store->matrix, request->precision, &store->sparse_rows));
    return fit_transform(job, NULL, store->matrix, store->local, NULL, false, &store->transform);
  }
  const centrik_matrix *sampled = request->is_prediction ? request->centers : store->matrix;
  TRY(fit_transform(job, request->communicator, sampled, store->local, request->given_transform,
                    request->standardize, &store->transform));
  if (!is_gower(metric) || request->given_transform) return CENTRIK_OK;
  return fit_column_ranges(job, request->communicator, store->local.matrix, request->centers,
                           &store->transform);
}

/* Rescaling may leave a device without doubles unable to expand the rows of a compact shard. */
static centrik_status load_block(const dataset *dataset, block_upload *upload, spill **spill,
                                 block *block) {
  const row_store *store = dataset->store;
  block->is_compact = dataset->execution->expanded_rows[block->shard_index] &&
                      can_expand_rows(dataset, upload->device);
  block->expansion_table = NULL;
  TRY(store->methods->upload_block(store, upload, block));
  if (!block->is_compact) return CENTRIK_OK;
  return expansion_table_create(dataset, store->local.matrix,
                                block->first_row - store->local.first_row, spill, block,
                                upload->range);
}

/* Uploads the blocks and loads the centers, if any. Sets *center_range to the centers' range. */
static centrik_status load_values(dataset *dataset, row_store *store,
                                  const dataset_request *request, value_range *center_range) {
  const centrik_matrix *centers = request->centers;
  upload_observer *observer = request->upload_observer;
  execution *execution = dataset->execution;
  spill *spill = NULL;
  store->range = EMPTY_RANGE;
  if (store->sparse_rows) {
    TRY(sparse_rows_pack(store->sparse_rows, execution->job, store->matrix, &store->transform,
                         dataset->metric->operator_id, &store->range));
  }
  FOR_EACH_LOCAL_SHARD(dataset, shard_index) {
    block_upload upload = {execution->job, execution->shards[shard_index].device,
                           .range = &store->range};
    for (int i = 0; i < dataset->block_count; i++) {
      if (dataset->blocks[i].shard_index != shard_index) continue;
      TRY(load_block(dataset, &upload, &spill, &dataset->blocks[i]));
      if (observer) TRY(observer->on_block_uploaded(observer, dataset, i));
    }
  }
  if (execution->shard_count == 0) {
    TRY(convert_rows(execution->job, store->matrix, &store->transform, 0, dataset->row_count,
                     NO_DESTINATION, &store->range));
  }
  TRY(validate_range(execution->job, store->range, store->local.matrix, &store->transform, "row",
                     store->local.first_row));
  TRY(allreduce_value_range(execution->communicator, dataset->arena, &store->range));
  *center_range = EMPTY_RANGE;
  if (centers) {
    store->given_center_count = centers->rows;
    ALLOCATE(dataset->arena, store->given_centers, centers->rows * dataset->column_count);
    TRY(store->methods->load_centers(store, execution->job, centers, store->given_centers,
                                     center_range));
  }
  store->max_magnitude = fmax(store->range.max_magnitude, center_range->max_magnitude);
  /* Categories must be exact in the centers too: see dataset_has_sufficient_precision. */
  if (store->transform.interpretation == ROWS_AS_CATEGORICAL)
    range_merge(&store->range, *center_range);
  return CENTRIK_OK;
}

/* Returns the exponent that scales values of this range to just below max_magnitude, or 0 if they
 * are safe as they are. */
static int select_exponent(value_range range, double grid, double max_magnitude) {
  double magnitude = range.max_magnitude;
  bool is_safe = magnitude >= MIN_SAFE_MAGNITUDE && magnitude <= max_magnitude &&
                 range.quantum >= grid && max_magnitude <= MAX_SAFE_MAGNITUDE;
  if (magnitude == 0 || is_safe) return 0;
  return (int)min_int64(ilogb(max_magnitude) - 1 - ilogb(magnitude), 1000);
}

/* Scales the transform if values of this range could overflow, underflow or be subnormal in a
 * distance. Returns whether it changed. Scaling by a power of two changes no other bits. */
static bool rescale_transform(const dataset *dataset, bool is_prediction, value_range center_range,
                              transform *transform) {
  value_range range = dataset->store->range;
  range_merge(&range, center_range);
  if (transform->interpretation == ROWS_AS_CATEGORICAL) {
    /* A device that flushes subnormals would compare them equal to 0. */
    if (range.quantum < DBL_MIN) transform->exponent = DBL_MANT_DIG;
    return transform->exponent != 0;
  }
  if (transform->interpretation != ROWS_AS_COORDINATES &&
      transform->interpretation != ROWS_AS_COSTS)
    return false;
  transform->has_off_grid_values = range.quantum < transform->grid;
  if (is_prediction && transform->interpretation == ROWS_AS_COORDINATES) {
    transform->exponent = select_exponent(center_range, transform->grid, MAX_CENTER_MAGNITUDE);
    transform->saturates = ldexp(range.max_magnitude, transform->exponent) >= MAX_SAFE_MAGNITUDE;
  } else {
    bool is_wide =
        transform->precision == CENTRIK_FLOAT64 &&
        range.quantum / range.max_magnitude * dataset->weights.min_positive < MIN_NARROW_RATIO;
    transform->exponent =
        select_exponent(range, transform->grid, is_wide ? MAX_WIDE_MAGNITUDE : MAX_SAFE_MAGNITUDE);
  }
  return transform->exponent != 0 || transform->has_off_grid_values || transform->saturates;
}

/* Nearly all data needs no scaling, so the range is measured by loading it unscaled. */
static centrik_status load_scaled_values(dataset *dataset, row_store *store,
                                         const dataset_request *request) {
  arena_entry *mark = arena_mark(dataset->arena);
  value_range center_range;
  TRY(load_values(dataset, store, request, &center_range));
  transform rescaled = store->transform;
  /* The host does not refine the labels of sparse rows, so none may saturate. */
  bool may_saturate = request->is_prediction && !store->sparse_rows;
  if (!rescale_transform(dataset, may_saturate, center_range, &rescaled)) return CENTRIK_OK;
  arena_rewind(dataset->arena, mark);
  store->transform = rescaled;
  return load_values(dataset, store, request, &center_range);
}

static optimization_policy restrict_optimizations(const dataset_request *request) {
  optimization_policy policy = request->optimizations;
  /* The cache would need a column for each row of every rank. */
  if (request->communicator) policy.never |= OPTIMIZATION_DISTANCE_CACHE;
  if (!is_squared_euclidean(get_metric(request->metric)))
    policy.never |= OPTIMIZATION_DOT_PREFILTER | OPTIMIZATION_CANDIDATE_MASKS;
  /* The rest read dense rows, or bound the rounding error of a dense distance. */
  if (matrix_is_sparse(request->matrix))
    policy.never |= ~(unsigned)(OPTIMIZATION_DISTANCE_CACHE | OPTIMIZATION_OPTIMIZED_BUILD);
  return policy;
}

centrik_status dataset_create(job *job, const dataset_request *request, dataset **created) {
  row_store *store = NULL;
  execution *execution = NULL;
  dataset *dataset = NULL;
  ALLOCATE(&job->arena, store, 1);
  ALLOCATE(&job->arena, execution, 1);
  ALLOCATE(&job->arena, dataset, 1);
  TRY(initialize_store(job, request, store));
  *execution = (struct execution){.job = job,
                                  .input_type = request->matrix->type,
                                  .optimizations = restrict_optimizations(request),
                                  .communicator = request->communicator,
                                  .journal = request->journal};
  *dataset = (struct dataset){.execution = execution,
                              .arena = &job->arena,
                              .store = store,
                              .metric = get_metric(request->metric),
                              .row_count = request->matrix->rows,
                              .site_count = store->shape.site_count,
                              .column_count = store->shape.point_width};
  if (store->sparse_rows && !request->centers && !request->has_mean_centers)
    use_site_points(dataset);
  TRY(lay_out_blocks(dataset, request->devices, request->device_count, request->block_rows));
  TRY(row_weights_create(dataset, request->weights, &dataset->weights));
  TRY(load_scaled_values(dataset, store, request));
  ALLOCATE(&job->arena, store->median, dataset->column_count);
  if (!is_precomputed(dataset->metric) && !store->sparse_rows)
    TRY(compute_sample_medians(job, store->matrix, &store->transform, store->median));
  *created = dataset;
  return CENTRIK_OK;
}
