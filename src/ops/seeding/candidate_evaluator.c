#include "ops/seeding/candidate_evaluator.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "ops/common/cells.h"
#include "ops/common/point_set.h"
#include "ops/common/quantizer.h"
#include "ops/common/tuning.h"
#include "ops/seeding/host_evaluator.h"

#include <stdio.h>

enum { NO_CANDIDATE = -1 };

struct candidate_evaluator {
  const dataset *dataset;
  const tuning *tuning;
  row_array *distances;
  host_evaluator *host; /* if not NULL, no field from here to `gains` is used */
  row_array *masks;     /* a bit for each candidate and row; NULL if unprofitable */
  quantizer *quantizer; /* NULL if the masks come from the dot-product prefilter */
  cells *cells;         /* if not NULL, `distances` is in cell order and `masks` is NULL */
  int cell_rows;
  row_array *boxes;
  row_array *radii; /* the maximum distance in each cell */
  char defines[16];
  point_set *candidates;
  replicated_array *step_indices; /* the candidates of one step, the pending one first */
  accumulator *gains;
  double scale_root; /* see get_fixed_point_scale_root */
  bool uses_masks;
  int pending_index; /* selected; the next pass applies it to `distances` */
};

/* The limits keep `masks` small relative to the rows. */
int get_evaluator_capacity(const dataset *dataset) {
  return (int)clamp_int64(round_up(8 * dataset->column_count, 32), 128, 512);
}

static bool should_use_cells(const dataset *dataset, const tuning *tuning, int k) {
  int64_t column_count = dataset->column_count;
  bool is_profitable =
      column_count <= tuning->seeding_max_box_columns && k >= tuning->seeding_min_box_centers &&
      exceeds_compile_threshold((double)dataset->row_count * (double)(column_count + 4) * k);
  return k > 1 && can_create_cells(dataset) && has_only_cpu_variants(dataset) &&
         is_squared_euclidean(dataset->metric) &&
         dataset_has_capacity(dataset, 0, (column_count + 3) * (int64_t)sizeof(float)) &&
         should_use_optimization(dataset, OPTIMIZATION_BOXES, is_profitable);
}

/* Each step tests every cell, and evaluates the few near its candidates. So fewer rows favor
 * shorter cells, once there are enough steps to amortize the slower sort that gives those tight
 * boxes. */
static int select_cell_rows(const dataset *dataset, int k) {
  enum { MIN_CENTERS = 64, SHORT_CELL_ROWS = 32, MAX_SHORT_CELLS = 8192 };
  bool has_few_rows = dataset->row_count / SHORT_CELL_ROWS <= MAX_SHORT_CELLS;
  return k >= MIN_CENTERS && has_few_rows ? SHORT_CELL_ROWS : KMEANS_CELL_ROWS;
}

static centrik_status create_cells(candidate_evaluator *evaluator, int k) {
  const dataset *dataset = evaluator->dataset;
  int cell_rows = evaluator->cell_rows = select_cell_rows(dataset, k);
  TRY(cells_create_bisected(dataset, cell_rows < KMEANS_CELL_ROWS ? cell_rows : 0,
                            &evaluator->cells));
  TRY(cells_compute_boxes(evaluator->cells, cell_rows, &evaluator->boxes));
  TRY(row_groups_create(dataset, cell_rows, sizeof(float), &evaluator->radii));
  TRY(row_reals_fill(evaluator->radii, INFINITY));
  TRY(row_reals_create(&evaluator->cells->sorted, 1, &evaluator->distances));
  (void)snprintf(evaluator->defines, sizeof evaluator->defines, "-DCOLUMNS=%d",
                 (int)dataset->column_count);
  return CENTRIK_OK;
}

centrik_status evaluator_create(row_array *distances, int k, candidate_evaluator **created) {
  const dataset *dataset = distances->dataset;
  const tuning *tuning = get_tuning(dataset->execution->shards[0].variant);
  int capacity = get_evaluator_capacity(dataset);
  candidate_evaluator *evaluator = NULL;
  ALLOCATE(dataset->arena, evaluator, 1);
  *evaluator = (struct candidate_evaluator){
      .dataset = dataset, .tuning = tuning, .distances = distances, .pending_index = NO_CANDIDATE};
  double batch_operations =
      (double)dataset->row_count * (double)(dataset->column_count + 4) * capacity;
  if (should_use_cells(dataset, tuning, k)) {
    TRY(create_cells(evaluator, k));
  } else if (should_use_optimization(dataset, OPTIMIZATION_CANDIDATE_MASKS,
                                     exceeds_compile_threshold(batch_operations / 4))) {
    TRY(row_array_create(dataset, (size_t)capacity / 8, &evaluator->masks));
  } else {
    TRY(host_evaluator_create(distances, capacity, &evaluator->host));
  }
  *created = evaluator;
  TRY(row_reals_fill(evaluator->distances, INFINITY));
  if (evaluator->host) return CENTRIK_OK;
  bool is_quantization_profitable = k >= tuning->seeding_min_quantized_centers &&
                                    dataset->column_count >= tuning->seeding_min_quantized_columns;
  if (evaluator->masks && can_quantize(dataset, 0) &&
      should_use_optimization(dataset, OPTIMIZATION_QUANTIZATION, is_quantization_profitable)) {
    TRY(quantizer_create(dataset, capacity, &evaluator->quantizer));
    if (evaluator->quantizer) TRY(quantize_rows(evaluator->quantizer, NULL));
  }
  TRY(point_set_create(dataset, capacity, evaluator->masks && !evaluator->quantizer,
                       &evaluator->candidates));
  TRY(replicated_create(dataset, (MAX_STEP_CANDIDATES + 1) * sizeof(int32_t),
                        &evaluator->step_indices));
  return accumulator_create(dataset, MAX_STEP_CANDIDATES, &evaluator->gains);
}

const row_array *evaluator_get_distances(const candidate_evaluator *evaluator) {
  return evaluator->distances;
}

static centrik_status write_candidates(candidate_evaluator *evaluator, const double *candidates,
                                       int count) {
  if (!evaluator->host) return point_set_write(evaluator->candidates, candidates, count);
  host_evaluator_load(evaluator->host, candidates, count);
  return CENTRIK_OK;
}

centrik_status evaluator_load_candidates(candidate_evaluator *evaluator, const double *candidates,
                                         int count, double total, double row_fraction) {
  const dataset *dataset = evaluator->dataset;
  TRY(write_candidates(evaluator, candidates, count));
  evaluator->scale_root = get_fixed_point_scale_root(total);
  evaluator->uses_masks =
      evaluator->masks &&
      should_use_optimization(dataset, OPTIMIZATION_CANDIDATE_MASKS,
                              row_fraction < evaluator->tuning->seeding_max_mask_fraction);
  if (!evaluator->uses_masks || count == 0) return CENTRIK_OK;
  if (evaluator->quantizer) {
    return quantizer_mark_candidates(evaluator->quantizer, evaluator->candidates, false,
                                     evaluator->distances, evaluator->masks);
  }
  return run_pass(dataset,
                  &(pass){.kernel = KERNEL_MARK_CANDIDATES,
                          .expands_compact_rows = true,
                          .operations_per_row = (double)(dataset->column_count + 4) * count,
                          .arguments = {REPLICATED_ARGUMENT("prefilter_values",
                                                            evaluator->candidates->prefilter),
                                        INT_ARGUMENT("candidate_count", count),
                                        ROWS_ARGUMENT("distances", evaluator->distances),
                                        ROWS_ARGUMENT("candidate_masks", evaluator->masks)}});
}

/* The arguments for EVALUATION_PARAMETERS in cl/seeding/candidates.cl. */
#define EVALUATION_ARGUMENTS(evaluator, pending_count, count)                                      \
  REPLICATED_ARGUMENT("candidate_values", (evaluator)->candidates->values),                        \
      REPLICATED_ARGUMENT("candidate_ids", (evaluator)->step_indices),                             \
      INT_ARGUMENT("candidate_count", (pending_count) + (count)),                                  \
      INT_ARGUMENT("pending_count", pending_count),                                                \
      ROWS_ARGUMENT("distances", (evaluator)->distances),                                          \
      REAL_ARGUMENT("scale_root", (evaluator)->scale_root),                                        \
      ACCUMULATOR_ARGUMENTS("gain", (evaluator)->gains)

/* Applies the pending candidate to the distances, and accumulates the gains of `indices`. */
static centrik_status run_step(candidate_evaluator *evaluator, const int *indices, int count) {
  int32_t step_indices[MAX_STEP_CANDIDATES + 1] = {evaluator->pending_index};
  int pending_count = evaluator->pending_index != NO_CANDIDATE;
  for (int i = 0; i < count; i++) step_indices[pending_count + i] = indices[i];
  evaluator->pending_index = NO_CANDIDATE;
  if (evaluator->host)
    return pending_count ? host_evaluator_apply(evaluator->host, step_indices[0]) : CENTRIK_OK;
  TRY(replicated_write(evaluator->step_indices, step_indices, sizeof step_indices));
  const dataset *dataset = evaluator->distances->dataset;
  double operations_per_row = (double)(dataset->column_count + 4) * 16;
  if (evaluator->cells) {
    return run_pass(dataset,
                    &(pass){.kernel = KERNEL_EVALUATE_CANDIDATES_ON_CELLS,
                            .defines = evaluator->defines,
                            .operations_per_row = operations_per_row,
                            .cell_rows = KMEANS_CELL_ROWS,
                            .arguments = {EVALUATION_ARGUMENTS(evaluator, pending_count, count),
                                          INT_ARGUMENT("cell_rows", evaluator->cell_rows),
                                          ROWS_ARGUMENT("boxes", evaluator->boxes),
                                          ROWS_ARGUMENT("radii", evaluator->radii)}});
  }
  return run_pass(
      dataset,
      &(pass){.kernel = KERNEL_EVALUATE_CANDIDATES,
              .expands_compact_rows = true,
              .operations_per_row = operations_per_row,
              .arguments = {EVALUATION_ARGUMENTS(evaluator, pending_count, count),
                            ROWS_ARGUMENT("candidate_masks",
                                          evaluator->uses_masks ? evaluator->masks : NULL)}});
}

centrik_status evaluator_select_best(candidate_evaluator *evaluator, const int *indices, int count,
                                     int *selected_index) {
  int64_t gains[MAX_STEP_CANDIDATES];
  TRY(run_step(evaluator, indices, count));
  if (evaluator->host) {
    for (int i = 0; i < count; i++)
      gains[i] = host_evaluator_compute_gain(evaluator->host, indices[i], evaluator->scale_root);
  } else {
    TRY(accumulator_read_and_reset(evaluator->gains, gains, count));
  }
  int best = 0;
  for (int i = 1; i < count; i++) best = gains[i] > gains[best] ? i : best;
  *selected_index = evaluator->pending_index = indices[best];
  return CENTRIK_OK;
}

centrik_status evaluator_finish(candidate_evaluator *evaluator) {
  return evaluator->pending_index == NO_CANDIDATE ? CENTRIK_OK : run_step(evaluator, NULL, 0);
}

centrik_status evaluator_add_center(candidate_evaluator *evaluator, const double *point) {
  TRY(write_candidates(evaluator, point, 1));
  evaluator->uses_masks = false;
  evaluator->pending_index = 0;
  return evaluator_finish(evaluator);
}
