#include "data/sparse/sparse_options.h"

#include "base/sparse_matrix.h"
#include "data/metric/metric.h"

static bool is_sparse_metric(centrik_metric metric) {
  return metric == CENTRIK_METRIC_EUCLIDEAN || metric == CENTRIK_METRIC_COSINE ||
         metric == CENTRIK_METRIC_SQEUCLIDEAN || metric == CENTRIK_METRIC_MANHATTAN ||
         metric == CENTRIK_METRIC_JACCARD;
}

/* A shift alone changes no distance but the cosine, so it is not applied. */
static bool is_standardizing_frame(const centrik_matrix *rows, const centrik_options *options) {
  const centrik_frame *frame = options->frame;
  for (int64_t j = 0; frame && j < rows->columns; j++) {
    if (frame->scale[j] != 1 || (frame->shift[j] != 0 && options->metric == CENTRIK_METRIC_COSINE))
      return true;
  }
  return false;
}

/* Returns a description of the first option that sparse rows do not support, or NULL. */
static const char *find_unsupported_option(const centrik_matrix *rows,
                                           const centrik_options *options) {
  if (options->standardize) return "standardize, which would make them dense";
  if (is_standardizing_frame(rows, options)) return "a model that was fitted with standardize";
  if (options->outlier_count != 0 && options->objective == CENTRIK_OBJECTIVE_SQUARES)
    return "outliers in kmeans; kmedoids and kcenter do";
  if (options->min_size != 0 || options->max_size != 0 || options->balanced || options->demands)
    return "bounds on the sizes of clusters";
  return options->sites ? "sites" : NULL;
}

centrik_status check_sparse_options(const centrik_matrix *rows, const centrik_options *options,
                                    bool is_distributed, error_state *error_state) {
  if (!matrix_is_sparse(rows)) return CENTRIK_OK;
  if (is_distributed)
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "sparse rows cannot be shared among ranks");
  if (!is_sparse_metric(options->metric)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "sparse rows do not support the metric '%s'; they support euclidean, cosine, "
                "sqeuclidean, manhattan and jaccard",
                get_metric_name((int)options->metric));
  }
  const char *unsupported = find_unsupported_option(rows, options);
  if (!unsupported) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "sparse rows do not support %s", unsupported);
}

bool needs_sparse_doubles(const centrik_matrix *rows, const centrik_options *options,
                          bool is_prediction) {
  if (!matrix_is_sparse(rows)) return false;
  bool has_double_centers =
      is_prediction && !options->frame && options->init_centers->type == CENTRIK_FLOAT64;
  return rows->type == CENTRIK_FLOAT64 || has_double_centers;
}
