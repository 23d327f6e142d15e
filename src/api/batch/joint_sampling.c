#include "api/batch/joint_sampling.h"

#include "api/call.h"
#include "api/result.h"
#include "base/clock.h"
#include "cluster/kcenter/batched_sampling.h"
#include "data/dataset/create.h"

/* A larger problem does not stay in a core's cache, and a single call prunes more of its work. */
enum { MAX_JOINT_VALUES = 1 << 17 };

static bool is_dense(const centrik_matrix *rows) {
  return rows->values && !matrix_is_sparse(rows);
}

bool can_sample_jointly(const centrik_matrix *first, const centrik_matrix *rows,
                        const centrik_options *options) {
  bool is_plain_traversal = !options->weights && options->radius < 0 && !options->init_centers &&
                            options->init_rows.count <= 1 && !options->sites &&
                            options->metric != CENTRIK_METRIC_GOWER &&
                            !is_precomputed(get_metric(options->metric));
  /* A random first row depends on the seed and the row count alone. */
  bool has_same_start = options->init != CENTRIK_INIT_RANDOM || rows->rows == first->rows;
  return is_plain_traversal && has_same_start && is_dense(rows) &&
         rows->columns == first->columns && rows->rows * rows->columns <= MAX_JOINT_VALUES;
}

/* Gives the rows the transform of a single call, and the devices of `loaded`, but no blocks. */
static centrik_status create_host_dataset(call *call, const dataset *loaded,
                                          const centrik_matrix *rows, dataset **created) {
  TRY(dataset_create(&call->job,
                     &(dataset_request){.matrix = rows,
                                        .metric = call->options.metric,
                                        .precision = CENTRIK_FLOAT32,
                                        .standardize = call->options.standardize},
                     created));
  (*created)->execution = loaded->execution;
  return CENTRIK_OK;
}

static centrik_status load_and_sample(call *call, int count, centrik_result **results) {
  dataset *loaded = NULL;
  dataset **datasets = NULL;
  solution *solutions = NULL;
  TRY(call_prepare(call));
  double start = get_monotonic_seconds();
  double compiled_before = context_get_compile_seconds(call->context);
  TRY(call_load(call, CENTRIK_FLOAT32, &loaded));
  if (!call_has_sufficient_precision(call, loaded, INFINITY)) return CENTRIK_OK;
  ALLOCATE(&call->job.arena, datasets, count);
  ALLOCATE(&call->job.arena, solutions, count);
  for (int i = 0; i < count; i++)
    TRY(create_host_dataset(call, loaded, &call->rows[i], &datasets[i]));
  TRY(sample_farthest_points_of_each(loaded, datasets, count, &call->options, solutions));
  double compile_seconds = context_get_compile_seconds(call->context) - compiled_before;
  double fit_seconds = get_monotonic_seconds() - start - compile_seconds;
  for (int i = 0; i < count; i++) {
    if (!call_has_sufficient_precision(call, datasets[i], solutions[i].objective)) continue;
    TRY(result_create(datasets[i], &call->options, &solutions[i], &(k_selection){0}, &results[i]));
    results[i]->compile_seconds = compile_seconds / count;
    results[i]->fit_seconds = fit_seconds / count;
  }
  return CENTRIK_OK;
}

centrik_status sample_jointly(centrik_context *context, const centrik_matrix *problems, int count,
                              const centrik_options *options, centrik_result **results) {
  call call;
  TRY(call_begin(&call, context, &sampling_problem, problems, options));
  TRY_SCOPED(&call.job.arena, load_and_sample(&call, count, results));
  return CENTRIK_OK;
}
