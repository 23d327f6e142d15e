#include "cluster/k_range.h"

#include "base/numbers.h"
#include "cluster/kmeans/kmeans.h"
#include "cluster/saved_centers.h"
#include "cluster/scores/scores.h"

#include <inttypes.h>

/* These limits can change the result. */
enum {
  MAX_SILHOUETTE_ROWS = 20000, /* the time of each k's silhouette is quadratic in its row count */
  MAX_WINDOW_BYTES = 256 << 20,
  MIN_SEARCH_COUNT = 3 /* on a small input, one search costs as much as 100 quick solves */
};

#define MIN_STRUCTURED_SILHOUETTE 0.25 /* a lower one gets a warning */

/* The solution of the lowest objective that has been found for one k. */
typedef struct k_record {
  saved_centers centers;
  int64_t redundant_index; /* of the center that the start of k - 1 omits, or -1 */
  solution solution;       /* its arrays have been freed */
  centrik_scores scores;
  centrik_effort effort; /* the highest that this k has had */
} k_record;

typedef struct sweep {
  const dataset *dataset;
  const centrik_options *options;
  solve_fn *solve;
  random_stream random;
  saved_centers next_start; /* the initial centers of the next k */
  k_record best;            /* of the windows that have ended */
  k_selection *selection;
  bool has_ended; /* no center can be added */
} sweep;

/* Consecutive values of k whose records are in memory together. */
typedef struct window {
  sweep *sweep;
  k_record *records;
  int64_t count;
  saved_centers start; /* scratch */
  random_stream random;
} window;

/* `extreme` takes no initial rows. */
static bool accepts_start(const centrik_options *options) {
  return options->algorithm != CENTRIK_ALGORITHM_EXTREME;
}

/* Solves from `start`, or from the initialization in `options` if `start` is empty. */
static centrik_status solve_from(const sweep *sweep, const saved_centers *start,
                                 centrik_options options, solution *solution) {
  if (start->count > 0 && accepts_start(&options)) {
    if (start->points) return solve_kmeans_from(sweep->dataset, &options, start->points, solution);
    options.init = CENTRIK_INIT_DEFAULT;
    options.init_rows = (centrik_row_list){start->sites, start->count};
  }
  return sweep->solve(sweep->dataset, &options, solution);
}

static centrik_options get_options_for_k(const sweep *sweep, int64_t k, centrik_effort effort) {
  centrik_options options = *sweep->options;
  options.k = k;
  options.effort = effort;
  return options;
}

static centrik_status read_labels(const dataset *dataset, const solution *solution,
                                  labelled_rows *labelled) {
  int32_t *labels = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  TRY(row_ints_read(solution->labels, labels));
  return labelled_rows_create(dataset, labels, labelled);
}

/* Stores `solution` and its silhouettes in `record`. */
static centrik_status record_solution(const sweep *sweep, const solution *solution,
                                      k_record *record) {
  const dataset *dataset = sweep->dataset;
  labelled_rows labelled;
  double min_resolved_distance = 0;
  TRY(read_labels(dataset, solution, &labelled));
  silhouette_request request = {.max_rows = MAX_SILHOUETTE_ROWS, .seed = sweep->options->seed};
  TRY(compute_silhouettes(dataset, &labelled, request, &record->scores, &min_resolved_distance));
  record->solution = *solution;
  save_centers(dataset, sweep->options, solution, &record->centers);
  record->redundant_index = -1;
  if (sweep->options->effort == CENTRIK_EFFORT_QUICK) return CENTRIK_OK;
  /* The last clusters may have no rows, and the kept centers have the first labels. */
  int64_t *sizes = NULL;
  ALLOCATE(dataset->arena, sizes, solution->k);
  memcpy(sizes, labelled.sizes, (size_t)labelled.k * sizeof *sizes);
  return find_redundant_center(dataset, &record->centers,
                               sizes + solution->k - record->centers.count,
                               &record->redundant_index);
}

/* Solves for the next k at quick effort, and prepares the start of the one after it. */
static centrik_status append_record(window *window, int64_t k) {
  sweep *sweep = window->sweep;
  k_record *record = &window->records[window->count++];
  solution solution = {0};
  bool is_extended = false;
  record->effort = CENTRIK_EFFORT_QUICK;
  TRY(solve_from(sweep, &sweep->next_start, get_options_for_k(sweep, k, record->effort),
                 &solution));
  TRY(record_solution(sweep, &solution, record));
  TRY(save_extended_centers(sweep->dataset, sweep->options, &solution, &sweep->random,
                            &sweep->next_start, &is_extended));
  sweep->has_ended = !is_extended;
  return CENTRIK_OK;
}

typedef struct improvement {
  bool is_found;    /* the record has a lower objective now */
  bool is_extended; /* and window->start has its centers plus one */
} improvement;

/* Solves from window->start for the k of records[index], and keeps the better solution. */
static centrik_status improve_record(window *window, int64_t index, centrik_effort effort,
                                     improvement *improvement) {
  const sweep *sweep = window->sweep;
  k_record *record = &window->records[index];
  int k = record->solution.k;
  solution solution = {0};
  *improvement = (struct improvement){0};
  TRY(solve_from(sweep, &window->start, get_options_for_k(sweep, k, effort), &solution));
  if (solution.k < k || solution.objective >= record->solution.objective) return CENTRIK_OK;
  improvement->is_found = true;
  solution.iterations = max_int64(solution.iterations, record->solution.iterations);
  TRY(record_solution(sweep, &solution, record));
  return save_extended_centers(sweep->dataset, sweep->options, &solution, &window->random,
                               &window->start, &improvement->is_extended);
}

/* Searches from records[index]. Quick solves then carry an improvement to the larger k until the
 * objective decreases with k again, and to the smaller k for as long as they improve too. */
static centrik_status search_record(window *window, int64_t index, centrik_effort effort) {
  const dataset *dataset = window->sweep->dataset;
  job *job = dataset->execution->job;
  k_record *records = window->records;
  improvement improvement;
  records[index].effort = effort;
  copy_saved_centers(dataset, &records[index].centers, -1, &window->start);
  TRY_SCOPED(dataset->arena, improve_record(window, index, effort, &improvement));
  if (!improvement.is_found || !accepts_start(window->sweep->options)) return CENTRIK_OK;
  progress_span span = job->span;
  for (int64_t i = index + 1; i < window->count && improvement.is_extended &&
                              records[i].solution.objective > records[i - 1].solution.objective;
       i++) {
    job_set_progress_span(job, span, 1, 1);
    TRY_SCOPED(dataset->arena, improve_record(window, i, CENTRIK_EFFORT_QUICK, &improvement));
  }
  improvement.is_found = true;
  for (int64_t i = index; i > 0 && improvement.is_found && records[i].redundant_index >= 0; i--) {
    job_set_progress_span(job, span, 1, 1);
    copy_saved_centers(dataset, &records[i].centers, records[i].redundant_index, &window->start);
    TRY_SCOPED(dataset->arena, improve_record(window, i - 1, CENTRIK_EFFORT_QUICK, &improvement));
  }
  return CENTRIK_OK;
}

/* Returns the first index of the highest silhouette among the records that have had at most
 * max_effort, or -1 if there is none. */
static int64_t find_best_record(const window *window, centrik_effort max_effort) {
  const k_record *records = window->records;
  int64_t best = -1;
  for (int64_t i = 0; i < window->count; i++) {
    if (records[i].effort > max_effort) continue;
    if (best < 0 || records[i].scores.silhouette > records[best].scores.silhouette) best = i;
  }
  return best;
}

/* Searches in order of silhouette: MIN_SEARCH_COUNT records, and then more until the best is one
 * that has been searched. */
static centrik_status search_best_records(window *window, centrik_effort effort) {
  job *job = window->sweep->dataset->execution->job;
  progress_span span = job->span;
  for (int count = 0;; count++) {
    int64_t index = find_best_record(window, effort - 1);
    if (index < 0 || (count >= MIN_SEARCH_COUNT && index != find_best_record(window, effort)))
      return CENTRIK_OK;
    job_set_progress_span(job, span, fmin((double)count / MIN_SEARCH_COUNT, 1),
                          fmin((double)(count + 1) / MIN_SEARCH_COUNT, 1));
    TRY(search_record(window, index, effort));
  }
}

/* Appends the records to the selection, and copies the best one to sweep->best if it is better. */
static void report_window(const window *window) {
  sweep *sweep = window->sweep;
  k_selection *selection = sweep->selection;
  const k_record *best = &window->records[find_best_record(window, sweep->options->effort)];
  if (selection->tried_count == 0 || best->scores.silhouette > sweep->best.scores.silhouette) {
    sweep->best.solution = best->solution;
    sweep->best.scores = best->scores;
    copy_saved_centers(sweep->dataset, &best->centers, -1, &sweep->best.centers);
  }
  for (const k_record *record = window->records; record < window->records + window->count;
       record++) {
    selection->tried[selection->tried_count++] = (centrik_tried_k){
        record->solution.k, record->solution.objective, record->scores.silhouette};
  }
}

/* Solves for `count` values from first_k on at quick effort. Each higher effort then continues from
 * the records of the one below it, so no objective increases with effort. */
static centrik_status evaluate_window(sweep *sweep, int64_t first_k, int64_t count) {
  /* [requested effort][stage]: the progress at the end of the stage of that effort. */
  static const double stage_ends_by_effort[][4] = {[CENTRIK_EFFORT_QUICK] = {0, 1},
                                                   [CENTRIK_EFFORT_NORMAL] = {0, 0.3, 1},
                                                   [CENTRIK_EFFORT_THOROUGH] = {0, 0.02, 0.06, 1}};
  const dataset *dataset = sweep->dataset;
  const centrik_options *options = sweep->options;
  const double *stage_ends = stage_ends_by_effort[options->effort];
  job *job = dataset->execution->job;
  progress_span span = job->span;
  window window = {sweep, .random = random_branch(~options->seed, (uint64_t)first_k)};
  ALLOCATE(dataset->arena, window.records, count);
  TRY(saved_centers_create(dataset, options, first_k + count, &window.start));
  double fraction = stage_ends[CENTRIK_EFFORT_QUICK] / (double)count;
  for (int64_t i = 0; i < count && !sweep->has_ended; i++) {
    job_set_progress_span(job, span, (double)i * fraction, (double)(i + 1) * fraction);
    TRY(saved_centers_create(dataset, options, first_k + i, &window.records[i].centers));
    TRY_SCOPED(dataset->arena, append_record(&window, first_k + i));
  }
  for (centrik_effort effort = CENTRIK_EFFORT_NORMAL; effort <= options->effort; effort++) {
    job_set_progress_span(job, span, stage_ends[effort - 1], stage_ends[effort]);
    TRY(search_best_records(&window, effort));
  }
  report_window(&window);
  return CENTRIK_OK;
}

/* Rebuilds the best solution by solving from its centers with 0 iterations, which only assigns the
 * rows, and computes its remaining scores. */
static centrik_status restore_best_solution(sweep *sweep, solution *best) {
  const dataset *dataset = sweep->dataset;
  centrik_options options = get_options_for_k(sweep, sweep->best.solution.k, CENTRIK_EFFORT_QUICK);
  labelled_rows labelled;
  options.algorithm = CENTRIK_ALGORITHM_DEFAULT;
  options.max_iterations = options.sample = 0;
  TRY(solve_from(sweep, &sweep->best.centers, options, best));
  best->iterations = sweep->best.solution.iterations;
  best->converged = sweep->best.solution.converged;
  TRY(read_labels(dataset, best, &labelled));
  if (labelled.row_count > MAX_SILHOUETTE_ROWS) {
    job_warn(dataset->execution->job,
             "k was chosen by the silhouettes of %d rows sampled from %" PRId64,
             MAX_SILHOUETTE_ROWS, labelled.row_count);
  }
  sweep->selection->scores = sweep->best.scores;
  return compute_mean_scores(dataset, &labelled, &sweep->selection->scores);
}

static void warn_of_doubtful_k(const sweep *sweep) {
  job *job = sweep->dataset->execution->job;
  int64_t last_k = sweep->options->last_k;
  double silhouette = sweep->best.scores.silhouette;
  if (sweep->best.solution.k == last_k && last_k > sweep->options->k && !sweep->has_ended) {
    job_warn(job,
             "the best silhouette is at k = %" PRId64
             ", the end of the range, so a larger k may be better",
             last_k);
  }
  if (silhouette < MIN_STRUCTURED_SILHOUETTE) {
    job_warn(job,
             "the best silhouette is %.3f, under %.2f, so the rows may have no distinct clusters",
             silhouette, MIN_STRUCTURED_SILHOUETTE);
  }
}

centrik_status select_k(const dataset *dataset, const centrik_options *options, solve_fn *solve,
                        solution *best, k_selection *selection) {
  job *job = dataset->execution->job;
  progress_span full_span = job->span;
  int64_t count = options->last_k - options->k + 1;
  int64_t record_bytes = options->last_k * get_saved_center_bytes(dataset, options);
  int64_t window_size =
      options->effort == CENTRIK_EFFORT_QUICK ? 1 : max_int64(MAX_WINDOW_BYTES / record_bytes, 1);
  sweep sweep = {dataset, options, solve, random_branch(~options->seed, 0), .selection = selection};
  ALLOCATE(dataset->arena, selection->tried, count);
  TRY(saved_centers_create(dataset, options, options->last_k + 1, &sweep.next_start));
  TRY(saved_centers_create(dataset, options, options->last_k, &sweep.best.centers));
  for (int64_t first = 0; first < count && !sweep.has_ended; first += window_size) {
    int64_t end = min_int64(first + window_size, count);
    job_set_progress_span(job, full_span, (double)first / (double)count,
                          (double)end / (double)count);
    TRY_SCOPED(dataset->arena, evaluate_window(&sweep, options->k + first, end - first));
  }
  if (selection->tried_count < count) {
    job_warn(job, "the range ends at k = %" PRId64 ": %s",
             selection->tried[selection->tried_count - 1].k, describe_center_shortage(dataset));
  }
  warn_of_doubtful_k(&sweep);
  job_set_progress_span(job, full_span, 1, 1);
  return restore_best_solution(&sweep, best);
}
