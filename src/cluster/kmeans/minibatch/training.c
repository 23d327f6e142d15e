#include "cluster/kmeans/minibatch/training.h"

#include "base/numbers.h"
#include "base/random.h"
#include "cluster/kmeans/minibatch/splitting.h"
#include "data/metric/units.h"

/* The values from here to the schedule change results. */
#define MIN_COLUMN_VARIANCE 8   /* of a row around its center, in squared grid steps */
#define MIN_MEAN_WEIGHT 0x1p-10 /* relative to the maximum */
#define SPLITTING_END 0.8       /* the fraction of the batches after which no center moves */
#define MAX_STEP_SIZE 0.55
#define PROBING_EXCESS_FACTOR 0.3 /* a miss while probing also misleads the later epochs */

enum {
  MIN_BUDGET_CENTERS = 64, /* a smaller k reads as many rows as this one */
  MIN_BATCH_CENTERS = 256, /* and has batches as large */
  PROBING_ROUND_BATCHES = 4,
  NEIGHBOR_ROUND_BATCHES = 6,
  MIN_WIDTH = 80,
  MIN_SHORTENED_WIDTH = 24, /* the minimum falls with the epochs that max_epochs cuts */
  MIN_EPOCHS_FOR_FINAL_MEANS = 3
};

static const struct training_level {
  int rows_per_center; /* read in all epochs together */
  int max_epochs;
  int probing_epochs;
  int batch_rows_per_center;
  int min_epoch_batches;
  double target_excess; /* see center_index_adapt_width */
  int max_width;
} training_levels[] = {[TRAINING_SHORT] = {384, 3, 1, 8, 8, 0.008, 160},
                       [TRAINING_LONG] = {1536, 12, 3, 12, 12, 0.002, 184}};

typedef struct schedule {
  int epoch_count;
  int window_rows;        /* the batches that take every row once */
  int epoch_batches;      /* fewer than window_rows only in a single epoch */
  double first_step_size; /* 1 - decay; it falls to 0 */
  double shortening;      /* the planned epochs over those that max_epochs allows; at least 1 */
} schedule;

/* What a checkpoint holds beside the averages, the labels and the width of the index. */
typedef struct training_progress {
  int64_t epoch;
  double cost; /* of the batches of the last epoch */
  double weight;
} training_progress;

typedef struct trainer {
  const dataset *dataset;
  const struct training_level *level;
  uint64_t random_key;
  schedule schedule;
  integer_grid grid;
  minibatch batch;
  center_index index;
  moving_averages averages;
  grid_points axes;
  int32_t *labels; /* each row's last center; NULL in a single epoch */
  int32_t *successors;
  training_progress progress;
} trainer;

int64_t get_training_row_count(training_length length, int64_t k) {
  return training_levels[length].rows_per_center * max_int64(k, MIN_BUDGET_CENTERS);
}

static schedule plan_schedule(const dataset *dataset, const training_request *request, int k) {
  const struct training_level *level = &training_levels[request->length];
  int64_t row_count = dataset->weights.positive_row_count;
  int64_t budget_rows = get_training_row_count(request->length, k);
  int64_t batch_rows = level->batch_rows_per_center * max_int64(k, MIN_BATCH_CENTERS);
  int64_t epoch_count =
      clamp_int64((budget_rows + row_count / 2) / row_count, 1, level->max_epochs);
  int64_t window_rows =
      max_int64((row_count + batch_rows / 2) / batch_rows, level->min_epoch_batches);
  int64_t epoch_batches = min_int64(window_rows, budget_rows / batch_rows);
  /* The paper's fitted law: the step size grows as the square root of a center's rows in a batch,
   * over the batches of an epoch. */
  double center_rows = (double)row_count / (double)window_rows / k;
  return (schedule){.epoch_count = (int)min_int64(epoch_count, request->max_epochs),
                    .window_rows = (int)window_rows,
                    .epoch_batches = (int)epoch_batches,
                    .first_step_size =
                        MAX_STEP_SIZE * fmin(sqrt(center_rows / (double)epoch_batches), 1),
                    .shortening = fmax((double)epoch_count / (double)request->max_epochs, 1)};
}

static bool is_probing(const trainer *trainer) {
  return trainer->progress.epoch < trainer->level->probing_epochs;
}

/* A shortened training has more error from its few epochs, so misses matter less. */
static double get_target_excess(const trainer *trainer) {
  double shortening = trainer->schedule.shortening;
  return trainer->level->target_excess * shortening * shortening *
         (is_probing(trainer) ? PROBING_EXCESS_FACTOR : 1);
}

static centrik_status create_arrays(trainer *trainer, const solution *start) {
  const dataset *dataset = trainer->dataset;
  int k = start->k;
  TRY(minibatch_create(&trainer->grid, k, trainer->schedule.window_rows, &trainer->batch));
  int min_width = (int)fmax(MIN_WIDTH / trainer->schedule.shortening, MIN_SHORTENED_WIDTH);
  TRY(center_index_create(&trainer->batch, k, min_width, trainer->level->max_width,
                          &trainer->index));
  TRY(moving_averages_create(&trainer->grid, start->centers, k, ~trainer->random_key,
                             &trainer->averages));
  TRY(grid_points_create(dataset, k, &trainer->axes));
  ALLOCATE(dataset->arena, trainer->successors, k);
  if (trainer->schedule.epoch_count > 1)
    ALLOCATE(dataset->arena, trainer->labels, dataset->row_count);
  return CENTRIK_OK;
}

static centrik_status move_centers(trainer *trainer) {
  const dataset *dataset = trainer->dataset;
  TRY(center_index_set_centers(&trainer->index, trainer->averages.means));
  TRY_SCOPED(dataset->arena, split_clusters(&trainer->averages, &trainer->index, dataset->arena,
                                            trainer->successors));
  for (int64_t row = 0; trainer->labels && row < dataset->row_count; row++)
    trainer->labels[row] = trainer->successors[trainer->labels[row]];
  return CENTRIK_OK;
}

/* Assigns the rows of one batch, and adds them to the moving averages. */
static centrik_status run_batch(trainer *trainer, int batch_index, bool updates_axes,
                                bool adapts_width) {
  minibatch *batch = &trainer->batch;
  moving_averages *averages = &trainer->averages;
  TRY(minibatch_gather(batch, trainer->random_key, batch_index));
  TRY(center_index_search(&trainer->index, is_probing(trainer) ? NULL : trainer->labels));
  for (int i = 0; trainer->labels && i < batch->count; i++)
    trainer->labels[batch->items[i].row] = batch->matches[i].target;
  if (adapts_width)
    TRY(center_index_adapt_width(&trainer->index, trainer->progress.epoch,
                                 get_target_excess(trainer)));
  if (updates_axes) {
    TRY(grid_points_write(&trainer->axes, averages->axes, averages->k, 1 << AXIS_BITS,
                          averages->means));
  }
  cluster_totals totals;
  TRY(minibatch_sum(batch, updates_axes ? &trainer->axes : NULL, moving_averages_update, averages,
                    &totals));
  trainer->progress.cost += totals.cost;
  trainer->progress.weight += totals.weight;
  return CENTRIK_OK;
}

static double estimate_objective(const trainer *trainer) {
  return trainer->progress.cost / trainer->progress.weight / trainer->grid.scale /
         trainer->grid.scale * trainer->dataset->weights.total;
}

/* A round builds the index, runs a few batches, and moves centers. */
static centrik_status run_epoch(trainer *trainer) {
  const schedule *schedule = &trainer->schedule;
  moving_averages *averages = &trainer->averages;
  int64_t epoch = trainer->progress.epoch;
  double batch_count = (double)schedule->epoch_count * schedule->epoch_batches;
  int period = is_probing(trainer) ? PROBING_ROUND_BATCHES : NEIGHBOR_ROUND_BATCHES;
  int round_count = (int)max_int64((schedule->epoch_batches + period / 2) / period, 1);
  trainer->progress = (training_progress){.epoch = epoch};
  averages->is_final_epoch =
      schedule->epoch_count >= MIN_EPOCHS_FOR_FINAL_MEANS && epoch == schedule->epoch_count - 1;
  for (int round = 0, batch_index = 0; round < round_count; round++) {
    int end = (round + 1) * schedule->epoch_batches / round_count;
    bool will_split = (double)(epoch * schedule->epoch_batches + end) < SPLITTING_END * batch_count;
    TRY(center_index_build(&trainer->index, averages->means, !is_probing(trainer)));
    for (int first = batch_index; batch_index < end; batch_index++) {
      double fraction = (double)(epoch * schedule->epoch_batches + batch_index) / batch_count;
      /* A cubic in place of the paper's cosine, whose bits would depend on the C library. */
      averages->decay =
          1 - schedule->first_step_size * (1 - fraction * fraction * (3 - 2 * fraction));
      if (batch_index > first) TRY(center_index_set_centers(&trainer->index, averages->means));
      TRY(run_batch(trainer, batch_index, will_split, batch_index == end - 1));
      TRY(job_report(trainer->dataset->execution->job, "iterating", fraction,
                     sse_to_input_units(trainer->dataset, estimate_objective(trainer))));
    }
    if (will_split) TRY(move_centers(trainer));
  }
  trainer->progress.epoch++;
  return CENTRIK_OK;
}

static bool is_grid_fine_enough(const trainer *trainer) {
  return trainer->progress.epoch == 0 ||
         trainer->progress.cost > MIN_COLUMN_VARIANCE * trainer->progress.weight *
                                      (double)trainer->dataset->column_count;
}

static bool is_restored_state_valid(const trainer *trainer) {
  const moving_averages *averages = &trainer->averages;
  bool is_valid = is_valid_index(trainer->progress.epoch, trainer->schedule.epoch_count + 1);
  for (int64_t row = 0; trainer->labels && row < trainer->dataset->row_count; row++)
    is_valid &= is_valid_index(trainer->labels[row], averages->k);
  for (int64_t i = 0; i < averages->k * averages->column_count; i++)
    is_valid &= isfinite(averages->means[i]) && isfinite(averages->axes[i]);
  for (int i = 0; i < averages->k; i++)
    is_valid &= averages->weights[i] >= 0 && averages->removal_losses[i] >= 0;
  return is_valid;
}

/* Saves a checkpoint after each epoch. */
static centrik_status run_epochs(trainer *trainer, const solution *start) {
  const dataset *dataset = trainer->dataset;
  moving_averages *averages = &trainer->averages;
  int64_t value_count = averages->k * dataset->column_count;
  const state_part *state = STATE_PARTS(
      STATE_VALUE(trainer->progress), STATE_VALUE(trainer->index.width),
      STATE_ARRAY(averages->means, value_count), STATE_ARRAY(averages->axes, value_count),
      STATE_ARRAY(averages->weights, averages->k),
      STATE_ARRAY(averages->removal_losses, averages->k),
      STATE_ARRAY(trainer->labels, trainer->labels ? dataset->row_count : 0));
  journal_step step;
  TRY(journal_step_begin(dataset->execution->journal, STEP_TRAINING,
                         STATE_PARTS(STATE_ARRAY(start->centers, value_count)), &step));
  if (journal_restore_state(&step, state))
    TRY(journal_validate_state(&step, is_restored_state_valid(trainer)));
  while (trainer->progress.epoch < trainer->schedule.epoch_count && is_grid_fine_enough(trainer)) {
    TRY(run_epoch(trainer));
    moving_averages_finish(averages);
    if (!step.journal) continue;
    if (trainer->labels) TRY(dataset_allgather_rows(dataset, trainer->labels, sizeof(int32_t)));
    TRY(journal_save_state(&step, state));
  }
  journal_step_end(&step);
  return CENTRIK_OK;
}

static centrik_status run_trainer(trainer *trainer, solution *solution, bool *is_resolved) {
  const dataset *dataset = trainer->dataset;
  TRY(grid_fit(dataset, solution->centers, solution->k, &trainer->grid));
  if (trainer->grid.scale == 0) return CENTRIK_OK;
  TRY(create_arrays(trainer, solution));
  centrik_status status = run_epochs(trainer, solution);
  if (status != CENTRIK_OK && status != CENTRIK_CANCELLED) return status;
  if (status == CENTRIK_OK && !is_grid_fine_enough(trainer)) return CENTRIK_OK;
  grid_decode(&trainer->grid, trainer->averages.means, solution->k, solution->centers);
  record_partial_centers(dataset->execution->partial_result, solution->centers, solution->k);
  solution->iterations = trainer->progress.epoch;
  solution->converged = trainer->schedule.shortening == 1;
  solution->objective = estimate_objective(trainer);
  *is_resolved = true;
  return status;
}

centrik_status train_centers(const dataset *dataset, const training_request *request,
                             solution *solution, bool *is_resolved) {
  const row_weights *weights = &dataset->weights;
  trainer trainer = {.dataset = dataset,
                     .level = &training_levels[request->length],
                     .random_key = request->random_key,
                     .schedule = plan_schedule(dataset, request, solution->k)};
  *is_resolved = false;
  if (weights->total < MIN_MEAN_WEIGHT * (double)weights->positive_row_count) return CENTRIK_OK;
  TRY_SCOPED(dataset->arena, run_trainer(&trainer, solution, is_resolved));
  return CENTRIK_OK;
}
