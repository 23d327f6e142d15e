#include "ops/kmedoids/swap_deltas.h"

#include "base/numbers.h"
#include "base/vectorize.h"
#include "data/exec/pass.h"
#include "ops/common/quantizer.h"
#include "ops/common/tuning.h"

/* These set the batch size, which affects the search, so they are the same on every device. */
enum { MAX_BATCH_SITES = 512, MAX_BATCH_SUMS = 1 << 20 };
_Static_assert(MAX_BATCH_SITES <= 32 * MAX_LANES, "a row's candidate mask is one word");

/* After n batches without a swap, about 1 batch in n has one. Pipelining wastes a batch at each
 * swap and otherwise hides one allreduce, which costs a small fraction of a batch. */
enum { MIN_UNIMPROVED_BATCHES_TO_PIPELINE = 16 };

struct swap_evaluator {
  const medoids *medoids;
  const tuning *tuning;
  int kept_count;
  int capacity;
  point_set *point_set; /* the candidates, without a distance cache */
  double *points;
  replicated_array *site_list; /* the candidates, with a distance cache */
  quantizer *quantizer;        /* NULL without the prefilter, as is the next */
  row_array *candidate_masks;
  accumulator *accumulator;
  int64_t *sums;   /* laid out as in cl/kernels/kmedoids/compute_swap_deltas.cl */
  int first_label; /* the sums cover clusters [first_label, first_label + label_count) */
  int label_count;
  int pending_count; /* candidates whose pass is enqueued and whose sums are unread */
  swap swaps[MAX_BATCH_SITES];
};

/* The prefilter finds the rows that each group of candidates cannot affect. With few medoids,
 * or candidates in the unsorted order of a distance cache, there are too few such rows. */
static centrik_status create_prefilter_if_profitable(swap_evaluator *evaluator) {
  const medoids *medoids = evaluator->medoids;
  const dataset *dataset = medoids->dataset;
  bool is_profitable =
      medoids->capacity >= evaluator->tuning->swap_min_quantized_medoids &&
      dataset->column_count >= evaluator->tuning->swap_min_quantized_columns &&
      !should_prefer_distance_cache(dataset) &&
      exceeds_compile_threshold((double)dataset->row_count * (double)dataset->column_count *
                                evaluator->capacity);
  if (medoids->cache.exists || !can_quantize(dataset, sizeof(int32_t)) ||
      !should_use_optimization(dataset, OPTIMIZATION_QUANTIZATION, is_profitable))
    return CENTRIK_OK;
  TRY(quantizer_create(dataset, evaluator->capacity, &evaluator->quantizer));
  if (!evaluator->quantizer) return CENTRIK_OK;
  TRY(row_array_create(dataset, sizeof(int32_t), &evaluator->candidate_masks));
  return quantize_rows(evaluator->quantizer, NULL);
}

centrik_status swap_evaluator_create(const medoids *medoids, int kept_count,
                                     swap_evaluator **created) {
  const dataset *dataset = medoids->dataset;
  int64_t sums_per_site = medoids->capacity + INT64_C(1);
  int capacity =
      (int)clamp_int64(round_up(MAX_BATCH_SUMS / sums_per_site, 32), 32, MAX_BATCH_SITES);
  int point_count = medoids->cache.exists ? 0 : capacity;
  swap_evaluator *evaluator = NULL;
  ALLOCATE(dataset->arena, evaluator, 1);
  *evaluator = (swap_evaluator){.medoids = medoids,
                                .tuning = get_tuning(dataset->execution->shards[0].variant),
                                .kept_count = kept_count,
                                .capacity = capacity};
  ALLOCATE(dataset->arena, evaluator->points, point_count * dataset->column_count);
  ALLOCATE(dataset->arena, evaluator->sums, capacity * sums_per_site);
  TRY(point_set_create(dataset, point_count, false, &evaluator->point_set));
  TRY(replicated_create(dataset, (size_t)capacity * sizeof(int32_t), &evaluator->site_list));
  TRY(accumulator_create(dataset, capacity * sums_per_site, &evaluator->accumulator));
  *created = evaluator;
  return create_prefilter_if_profitable(evaluator);
}

int swap_evaluator_get_capacity(const swap_evaluator *evaluator) {
  return evaluator->capacity;
}

bool swap_evaluator_prefers_full_scan(const swap_evaluator *evaluator, int64_t subset_count,
                                      int64_t total_count) {
  return evaluator->medoids->cache.exists &&
         subset_count * evaluator->tuning->swap_scattered_read_factor > total_count;
}

/* Fetches the sites' values into evaluator->points. A distance cache does not need them. */
static centrik_status fetch_sites(swap_evaluator *evaluator, centrik_row_list sites) {
  if (evaluator->medoids->cache.exists) return CENTRIK_OK;
  return dataset_fetch_points(evaluator->medoids->dataset, sites.rows, sites.count,
                              evaluator->points);
}

/* Uploads the fetched points, or with a distance cache the site indices. Consecutive sites need no
 * list, and their cache entries are read contiguously. *uses_list tells if site_list was written.
 */
static centrik_status upload_sites(swap_evaluator *evaluator, centrik_row_list sites,
                                   bool *uses_list) {
  *uses_list = false;
  if (!evaluator->medoids->cache.exists)
    return point_set_write(evaluator->point_set, evaluator->points, (int)sites.count);
  int32_t list[MAX_BATCH_SITES];
  for (int i = 0; i < sites.count; i++) {
    list[i] = (int32_t)sites.rows[i];
    *uses_list |= sites.rows[i] != sites.rows[0] + i;
  }
  if (!*uses_list) return CENTRIK_OK;
  return replicated_write(evaluator->site_list, list, (size_t)sites.count * sizeof *list);
}

/* Enqueues the pass that accumulates the sums of `sites`, after fetch_sites. If second_distances is
 * NULL, labels are frozen. */
static centrik_status enqueue_evaluation(swap_evaluator *evaluator, centrik_row_list sites,
                                         const row_array *second_distances) {
  const medoids *medoids = evaluator->medoids;
  int count = (int)sites.count;
  bool uses_list = false;
  bool uses_boxes = should_use_optimization(medoids->dataset, OPTIMIZATION_BOXES,
                                            medoids->k >= evaluator->tuning->swap_min_box_medoids);
  TRY(upload_sites(evaluator, sites, &uses_list));
  row_array *masks = second_distances ? evaluator->candidate_masks : NULL;
  if (masks) {
    TRY(quantizer_mark_candidates(evaluator->quantizer, evaluator->point_set, true,
                                  second_distances, masks));
  }
  evaluator->pending_count = count;
  return run_pass(
      medoids->dataset,
      &(pass){.kernel = KERNEL_COMPUTE_SWAP_DELTAS,
              .needs_distances = true,
              .defines = get_distance_cache_defines(medoids->cache),
              .operations_per_row =
                  estimate_distance_operations(medoids->dataset, medoids->cache) * count,
              .arguments = {
                  DISTANCE_CACHE_ARGUMENTS(medoids->cache),
                  REPLICATED_ARGUMENT("candidate_values", evaluator->point_set->values),
                  REPLICATED_ARGUMENT("site_list", uses_list ? evaluator->site_list : NULL),
                  INT_ARGUMENT("first_site", uses_list ? 0 : sites.rows[0]),
                  INT_ARGUMENT("candidate_count", count), COST_SCALE_ARGUMENTS(medoids),
                  ROWS_ARGUMENT("labels", medoids->labels),
                  ROWS_ARGUMENT("second_distances", second_distances),
                  ROWS_ARGUMENT("row_costs", medoids->row_costs),
                  INT_ARGUMENT("first_label", evaluator->first_label),
                  INT_ARGUMENT("label_count", evaluator->label_count),
                  INT_ARGUMENT("uses_boxes", uses_boxes), ROWS_ARGUMENT("candidate_masks", masks),
                  ACCUMULATOR_ARGUMENTS("sums", evaluator->accumulator)}});
}

/* Returns the number of entries of evaluator->sums that site_count candidates occupy. */
static int64_t count_sums(const swap_evaluator *evaluator, int64_t site_count) {
  return round_up(site_count, MAX_LANES) * (evaluator->label_count + 1);
}

/* Waits for the pending pass, and reads this rank's sums into evaluator->sums. */
static centrik_status read_local_sums(swap_evaluator *evaluator) {
  int64_t count = count_sums(evaluator, evaluator->pending_count);
  evaluator->pending_count = 0;
  return accumulator_read_and_reset_local(evaluator->accumulator, evaluator->sums, count);
}

centrik_status swap_evaluator_discard_pending(swap_evaluator *evaluator) {
  return evaluator->pending_count ? read_local_sums(evaluator) : CENTRIK_OK;
}

/* Sets evaluator->sums to the sums of `sites` over all ranks, and enqueues next_sites if there are
 * any. Both collectives, the fetch of next_sites and the allreduce, then overlap with a kernel. */
static centrik_status compute_sums(swap_evaluator *evaluator, centrik_row_list sites,
                                   centrik_row_list next_sites, const row_array *second_distances) {
  const dataset *dataset = evaluator->medoids->dataset;
  if (!evaluator->pending_count) {
    TRY(fetch_sites(evaluator, sites));
    TRY(enqueue_evaluation(evaluator, sites, second_distances));
  }
  if (next_sites.count > 0) TRY(fetch_sites(evaluator, next_sites));
  TRY(read_local_sums(evaluator));
  if (next_sites.count > 0) TRY(enqueue_evaluation(evaluator, next_sites, second_distances));
  TRY(comm_allreduce_sum(dataset->execution->communicator, evaluator->sums,
                         count_sums(evaluator, sites.count)));
  return job_poll(dataset->execution->job);
}

/* Returns the sums of the MAX_LANES candidates from index `first`, a multiple of MAX_LANES: one
 * vector of gains, then one vector of loss corrections for each cluster. */
static const int64_t *get_group_sums(const swap_evaluator *evaluator, int64_t first) {
  return evaluator->sums + first * (evaluator->label_count + 1);
}

/* Returns INT64_MAX for a kept medoid. */
static int64_t get_removal_loss(const swap_evaluator *evaluator, int64_t medoid) {
  return medoid < evaluator->kept_count ? INT64_MAX : evaluator->medoids->removal_losses[medoid];
}

static int find_min_loss_medoid(const swap_evaluator *evaluator) {
  int best = 0;
  for (int medoid = 1; medoid < evaluator->medoids->k; medoid++) {
    if (get_removal_loss(evaluator, medoid) < get_removal_loss(evaluator, best)) best = medoid;
  }
  return best;
}

/* Sets the swaps, except for `site`, of the MAX_LANES candidates from index `first`. Among medoids
 * whose loss corrections are all 0, only min_loss_medoid can be the best, so the rest are skipped.
 */
VECTORIZED static void select_best_swaps(swap_evaluator *evaluator, int first,
                                         int min_loss_medoid) {
  const int64_t *gains = get_group_sums(evaluator, first);
  int64_t min_loss[MAX_LANES];
  int64_t max_correction[MAX_LANES] = {0};
  int64_t best_medoid[MAX_LANES] = {0};
  int64_t dominant[MAX_LANES] = {0};
  for (int lane = 0; lane < MAX_LANES; lane++) min_loss[lane] = INT64_MAX;
  for (int64_t medoid = 0; medoid < evaluator->medoids->k; medoid++) {
    const int64_t *corrections = gains + (medoid + 1) * MAX_LANES;
    int64_t can_be_best = medoid == min_loss_medoid;
    for (int lane = 0; lane < MAX_LANES; lane++) can_be_best |= corrections[lane];
    if (!can_be_best) continue;
    int64_t removal_loss = get_removal_loss(evaluator, medoid);
    for (int lane = 0; lane < MAX_LANES; lane++) {
      int64_t loss = removal_loss - corrections[lane];
      best_medoid[lane] = loss < min_loss[lane] ? medoid : best_medoid[lane];
      min_loss[lane] = min_int64(loss, min_loss[lane]);
      dominant[lane] = corrections[lane] > max_correction[lane] ? medoid : dominant[lane];
      max_correction[lane] = max_int64(corrections[lane], max_correction[lane]);
    }
  }
  for (int lane = 0; lane < MAX_LANES; lane++) {
    evaluator->swaps[first + lane] = (swap){.gain = gains[lane],
                                            .delta = min_loss[lane] - gains[lane],
                                            .medoid = (int)best_medoid[lane],
                                            .dominant_cluster = (int)dominant[lane]};
  }
}

/* Sets evaluator->swaps for `sites`. */
static centrik_status evaluate_swaps(swap_evaluator *evaluator, centrik_row_list sites,
                                     centrik_row_list next_sites) {
  evaluator->first_label = 0;
  evaluator->label_count = (int)max_int64(evaluator->medoids->k, 1);
  TRY(compute_sums(evaluator, sites, next_sites, evaluator->medoids->second_distances));
  int min_loss_medoid = find_min_loss_medoid(evaluator);
  for (int first = 0; first < sites.count; first += MAX_LANES)
    select_best_swaps(evaluator, first, min_loss_medoid);
  for (int i = 0; i < sites.count; i++) evaluator->swaps[i].site = sites.rows[i];
  return CENTRIK_OK;
}

/* Returns whether the swaps read from a checkpoint are for `sites` and have indices in range. */
static bool are_swaps_valid(const swap_evaluator *evaluator, centrik_row_list sites) {
  int64_t label_count = max_int64(evaluator->medoids->k, 1);
  for (int i = 0; i < sites.count; i++) {
    const swap *swap = &evaluator->swaps[i];
    if (swap->site != sites.rows[i] || !is_valid_index(swap->medoid, label_count) ||
        !is_valid_index(swap->dominant_cluster, label_count))
      return false;
  }
  return true;
}

/* Runs evaluate_swaps as one journal step, which a resumed search reads from the checkpoint. */
static centrik_status restore_or_evaluate_swaps(swap_evaluator *evaluator, centrik_row_list sites,
                                                centrik_row_list next_sites) {
  const medoids *medoids = evaluator->medoids;
  const state_part *state = STATE_PARTS(STATE_ARRAY(evaluator->swaps, sites.count));
  journal_step step;
  TRY(journal_step_begin(
      medoids->dataset->execution->journal, STEP_SWAP_EVALUATION,
      STATE_PARTS(STATE_ARRAY(sites.rows, sites.count), STATE_ARRAY(medoids->sites, medoids->k)),
      &step));
  if (journal_restore_state(&step, state)) {
    TRY(journal_validate_state(&step, are_swaps_valid(evaluator, sites)));
    TRY(swap_evaluator_discard_pending(evaluator));
  } else {
    TRY(evaluate_swaps(evaluator, sites, next_sites));
    TRY(journal_save_state(&step, state));
  }
  journal_step_end(&step);
  return CENTRIK_OK;
}

static bool should_pipeline(const swap_evaluator *evaluator, int64_t unimproved_count) {
  const dataset *dataset = evaluator->medoids->dataset;
  const communicator *communicator = dataset->execution->communicator;
  bool is_profitable = communicator && communicator->transport.size > 1 &&
                       unimproved_count / evaluator->capacity >= MIN_UNIMPROVED_BATCHES_TO_PIPELINE;
  return should_use_optimization(dataset, OPTIMIZATION_PIPELINING, is_profitable);
}

centrik_status compute_swap_deltas_pipelined(swap_evaluator *evaluator, centrik_row_list sites,
                                             centrik_row_list next_sites, int64_t unimproved_count,
                                             swap **swaps) {
  if (next_sites.count > 0 && !should_pipeline(evaluator, unimproved_count)) next_sites.count = 0;
  *swaps = evaluator->swaps;
  return restore_or_evaluate_swaps(evaluator, sites, next_sites);
}

centrik_status compute_swap_deltas(swap_evaluator *evaluator, const int64_t *sites, int count,
                                   swap **swaps) {
  return compute_swap_deltas_pipelined(evaluator, (centrik_row_list){sites, count},
                                       (centrik_row_list){0}, 0, swaps);
}

centrik_status compute_deltas_within_clusters(swap_evaluator *evaluator, const int64_t *sites,
                                              int count, int first_medoid, int medoid_count) {
  evaluator->first_label = first_medoid;
  evaluator->label_count = medoid_count;
  return compute_sums(evaluator, (centrik_row_list){sites, count}, (centrik_row_list){0}, NULL);
}

int64_t get_delta_within_cluster(const swap_evaluator *evaluator, int site_index, int medoid) {
  int lane = site_index % MAX_LANES;
  const int64_t *corrections = get_group_sums(evaluator, site_index - lane) + MAX_LANES;
  return evaluator->medoids->removal_losses[medoid] -
         corrections[(medoid - evaluator->first_label) * MAX_LANES + lane];
}
