#include "ops/seeding/weighted_sampling.h"

#include "base/math/elementary.h"
#include "base/numbers.h"
#include "data/exec/pass.h"
#include "data/input/matrix.h"
#include "ops/common/host_reduction.h"

#include <float.h>
#include <stdlib.h>

typedef struct sampler {
  const dataset *dataset;
  const row_array *values; /* NULL if all are 1 */
  uint64_t random_key;
  double key_threshold; /* only keys below this are sampled */
  bool is_without_replacement;
} sampler;

/* The output of KERNEL_SAMPLE_ROWS: one list on each shard. */
typedef struct row_lists {
  int64_t capacity; /* on each shard */
  replicated_array *count;
  replicated_array *rows;
  replicated_array *weights;
} row_lists;

static centrik_status run_sampling_pass(const sampler *sampler, row_lists *lists) {
  const dataset *dataset = sampler->dataset;
  TRY(replicated_create(dataset, sizeof(uint32_t), &lists->count));
  TRY(replicated_create(dataset, (size_t)lists->capacity * sizeof(int64_t), &lists->rows));
  TRY(replicated_reals_create(dataset, lists->capacity, &lists->weights));
  return run_pass(
      dataset,
      &(pass){.kernel = KERNEL_SAMPLE_ROWS,
              .skips_row_values = true,
              .operations_per_row = 64,
              .arguments = {ROWS_ARGUMENT("values", sampler->values),
                            ROWS_ARGUMENT("original_rows", dataset->original_rows),
                            LONG_ARGUMENT("random_key", sampler->random_key),
                            REAL_ARGUMENT("threshold_root", sqrt(sampler->key_threshold) * 1.0001),
                            REPLICATED_ARGUMENT("listed_count", lists->count),
                            REPLICATED_ARGUMENT("listed_rows", lists->rows),
                            REPLICATED_ARGUMENT("listed_weights", lists->weights),
                            INT_ARGUMENT("capacity", lists->capacity)}});
}

static centrik_status read_candidates(const dataset *dataset, const row_lists *lists,
                                      const int64_t *counts, sampled_rows *candidates) {
  centrik_type precision = dataset->store->transform.precision;
  int64_t count = 0;
  int64_t *rows = NULL;
  char *weights = NULL;
  for (int shard = 0; shard < dataset->execution->shard_count; shard++) count += counts[shard];
  ALLOCATE(dataset->arena, rows, count);
  ALLOCATE(dataset->arena, weights, count * get_type_size(precision));
  ALLOCATE(dataset->arena, candidates->items, count);
  TRY(replicated_read_each(lists->rows, counts, sizeof *rows, rows));
  TRY(replicated_read_each(lists->weights, counts, get_type_size(precision), weights));
  candidates->count = count;
  for (int64_t i = 0; i < count; i++) {
    candidates->items[i].row = rows[i];
    widen_values(precision, weights + i * get_type_size(precision), 1,
                 &candidates->items[i].weight);
  }
  return CENTRIK_OK;
}

/* Lists the rows whose first key may be below the threshold. If a list overflows, the pass is
 * repeated with enough capacity. */
static centrik_status list_candidates(const sampler *sampler, double expected_count,
                                      sampled_rows *candidates) {
  const dataset *dataset = sampler->dataset;
  row_lists lists = {.capacity =
                         (int64_t)fmin(2 * expected_count + 64, (double)dataset->row_count)};
  uint32_t *listed_counts = NULL;
  int64_t *counts = NULL;
  ALLOCATE(dataset->arena, listed_counts, dataset->execution->shard_count);
  ALLOCATE(dataset->arena, counts, dataset->execution->shard_count);
  int64_t max_count = lists.capacity;
  do {
    lists.capacity = max_count;
    TRY(run_sampling_pass(sampler, &lists));
    TRY(replicated_read_each(lists.count, NULL, sizeof *listed_counts, listed_counts));
    for (int shard = 0; shard < dataset->execution->shard_count; shard++) {
      counts[shard] = listed_counts[shard];
      max_count = max_int64(max_count, counts[shard]);
    }
  } while (max_count > lists.capacity);
  return read_candidates(dataset, &lists, counts, candidates);
}

/* Like list_candidates. The first key of a row is at least its uniform variate over its weight. */
static centrik_status list_candidates_on_host(const sampler *sampler, sampled_rows *candidates) {
  const dataset *dataset = sampler->dataset;
  double *weights = NULL;
  TRY(read_values_or_ones(dataset, sampler->values ? sampler->values : dataset->weights.values,
                          &weights));
  if (sampler->values) TRY(apply_row_weights(dataset, weights));
  ALLOCATE(dataset->arena, candidates->items, dataset->row_count);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    double variate = bits_to_uniform(generate_random_bits(sampler->random_key, (uint64_t)row));
    if (weights[row] > 0 && variate <= weights[row] * sampler->key_threshold * 1.0001)
      candidates->items[candidates->count++] = (sampled_row){.row = row, .weight = weights[row]};
  }
  return CENTRIK_OK;
}

/* Returns the number of keys of `candidates` that are below the threshold, and writes them
 * unless `destination` is NULL. */
static int64_t generate_keys(const sampler *sampler, sampled_rows candidates,
                             sampled_row *destination) {
  int64_t count = 0;
  for (int64_t i = 0; i < candidates.count; i++) {
    sampled_row event = candidates.items[i];
    random_stream row_random = random_branch(sampler->random_key, (uint64_t)event.row);
    event.key = -compute_log(1 - bits_to_uniform(row_random.key)) / event.weight;
    while (event.key < sampler->key_threshold) {
      if (destination) destination[count] = event;
      count++;
      if (sampler->is_without_replacement) break;
      event.key -= compute_log(1 - random_uniform(&row_random)) / event.weight;
    }
  }
  return count;
}

static int compare_keys(const void *first, const void *second) {
  const sampled_row *a = first;
  const sampled_row *b = second;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->row > b->row) - (a->row < b->row);
}

static centrik_status run_sampler(const sampler *sampler, double expected_count,
                                  sampled_rows *sample) {
  sampled_rows candidates = {0};
  TRY(should_reduce_on_host(sampler->dataset)
          ? list_candidates_on_host(sampler, &candidates)
          : list_candidates(sampler, expected_count, &candidates));
  sample->count = generate_keys(sampler, candidates, NULL);
  ALLOCATE(sampler->dataset->arena, sample->items, sample->count);
  generate_keys(sampler, candidates, sample->items);
  qsort(sample->items, (size_t)sample->count, sizeof *sample->items, compare_keys);
  return CENTRIK_OK;
}

centrik_status sample_with_replacement(const dataset *dataset, const row_array *values,
                                       double total, double expected_count, random_stream *random,
                                       sampled_rows *sample) {
  sampler sampler = {dataset, values, random_next(random), fmin(expected_count / total, DBL_MAX),
                     false};
  return run_sampler(&sampler, expected_count, sample);
}

/* Raises the threshold until `count` rows have a key below it, and takes the smallest keys. */
static centrik_status sample_without_replacement(const dataset *dataset, int64_t count,
                                                 uint64_t random_key, int64_t *rows) {
  double expected_count = 1.25 * (double)count + 16;
  sampler sampler = {dataset, NULL, random_key, expected_count / dataset->weights.total, true};
  sampled_rows sample = {0};
  arena_entry *mark = arena_mark(dataset->arena);
  while (sample.count < count) {
    if (!isfinite(sampler.key_threshold)) {
      return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
                  "cannot sample %lld distinct rows: only %lld have a weight that is not "
                  "negligible relative to the maximum weight",
                  (long long)count, (long long)sample.count);
    }
    arena_rewind(dataset->arena, mark);
    TRY(run_sampler(&sampler, expected_count, &sample));
    sampler.key_threshold *= 4;
  }
  for (int64_t i = 0; i < count; i++) rows[i] = sample.items[i].row;
  return CENTRIK_OK;
}

centrik_status sample_distinct_rows(const dataset *dataset, int64_t count, random_stream *random,
                                    int64_t *rows) {
  TRY_SCOPED(dataset->arena, sample_without_replacement(dataset, count, random_next(random), rows));
  return CENTRIK_OK;
}
