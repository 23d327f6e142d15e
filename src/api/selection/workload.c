#include "api/selection/workload.h"

#include "base/elements/element_type.h"
#include "base/sparse_matrix.h"
#include "data/metric/metric.h"

#include <math.h>

/* Assumed, since a search's length is unknown until it ends. */
#define LLOYD_ITERATION_COUNT 20.0
#define SWAP_SWEEP_COUNT 2.0
#define MAX_SWAP_CANDIDATE_COUNT 20000.0
#define SWAP_CANDIDATES_PER_PASS 512.0
#define CENTER_COUNT_FOR_RADIUS 100.0
#define WAITS_PER_PASS 2.0

static const double searches_by_effort[] = {[CENTRIK_EFFORT_DEFAULT] = 4,
                                            [CENTRIK_EFFORT_QUICK] = 1,
                                            [CENTRIK_EFFORT_NORMAL] = 4,
                                            [CENTRIK_EFFORT_THOROUGH] = 32};

typedef struct search_size {
  double distances_per_row;
  double pass_count;
} search_size;

/* Returns the size of one seeding and one local search. Seeding takes a pass for each center. */
static search_size estimate_search(const centrik_options *options, double row_count, double k) {
  if (options->objective == CENTRIK_OBJECTIVE_LARGEST) return (search_size){k, k};
  double seed_count = options->init_centers || options->init_rows.count > 0 ? 0 : k;
  if (options->objective == CENTRIK_OBJECTIVE_SUM) {
    double candidate_count = SWAP_SWEEP_COUNT * fmin(row_count, MAX_SWAP_CANDIDATE_COUNT);
    return (search_size){seed_count + candidate_count,
                         seed_count + ceil(candidate_count / SWAP_CANDIDATES_PER_PASS)};
  }
  double iteration_count = fmin((double)options->max_iterations, LLOYD_ITERATION_COUNT);
  return (search_size){seed_count + iteration_count * k, seed_count + iteration_count};
}

workload estimate_workload(task_kind task, const centrik_matrix *rows,
                           const centrik_options *options) {
  double row_count = (double)rows->rows;
  double sample_count = options->sample > 0 ? fmin((double)options->sample, row_count) : row_count;
  double k =
      options->k > 0 ? fmax((double)options->k, (double)options->last_k) : CENTER_COUNT_FOR_RADIUS;
  double distance_count = row_count * k; /* of the final labelling */
  double pass_count = 1;
  double wait_count = WAITS_PER_PASS;
  if (task == TASK_SCORE) {
    if (options->sample == 0) sample_count = fmin(row_count, CENTRIK_SILHOUETTE_ROWS);
    distance_count = row_count * sample_count;
  } else if (task == TASK_FIT) {
    search_size search = estimate_search(options, sample_count, k);
    double search_count = searches_by_effort[options->effort] * (double)options->restarts *
                          fmax((double)(options->last_k - options->k) + 1, 1);
    distance_count += search_count * search.distances_per_row * sample_count;
    pass_count += search_count * search.pass_count * sample_count / fmax(row_count, 1);
    wait_count += search_count * search.pass_count * WAITS_PER_PASS;
  }
  /* A precomputed distance is one lookup, and a pass reads only the entries that it looks up. */
  bool is_lookup = is_precomputed(get_metric(options->metric));
  bool is_sparse = matrix_is_sparse(rows);
  /* A sparse entry is a value and a column index. */
  double column_count = is_sparse ? 2 * (double)count_matrix_entries(rows) / fmax(row_count, 1)
                                  : (double)rows->columns;
  double value_count = row_count * column_count;
  return (workload){
      .operation_count = distance_count * (is_lookup ? 1 : column_count),
      .input_bytes = value_count * (double)get_type_size(
                                       is_compact_type(rows->type) ? rows->type : CENTRIK_FLOAT32),
      .pass_count = is_lookup ? fmax(distance_count / fmax(value_count, 1), 1) : pass_count,
      .wait_count = wait_count,
      .requires_double = (options->frame && options->frame->precision == CENTRIK_FLOAT64) ||
                         (is_sparse && rows->type == CENTRIK_FLOAT64)};
}
