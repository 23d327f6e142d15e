#include "api/outliers.h"

#include <math.h>

/* Returns a description of the first option that excludes outliers, or NULL. */
static const char *find_conflict_with_outliers(const centrik_options *options) {
  if (options->algorithm == CENTRIK_ALGORITHM_EXTREME) return "the extreme algorithm";
  if (options->algorithm == CENTRIK_ALGORITHM_STREAM) return "the stream algorithm";
  if (options->radius >= 0) return "radius";
  if (options->last_k) return "a range of k";
  return options->checkpoint ? "checkpoint" : NULL;
}

centrik_status check_outlier_options(const centrik_options *options, error_state *error_state) {
  double count = options->outlier_count;
  if (count == 0) return CENTRIK_OK;
  if (!(count > 0 && count < INFINITY) || (count >= 1 && count != floor(count))) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the number of outliers must be an integer >= 0 or a fraction under 1, got %g",
                count);
  }
  const char *conflict = find_conflict_with_outliers(options);
  if (!conflict) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "outliers cannot be combined with %s", conflict);
}

/* The factor makes 0.29 of 100 rows 29, although that double is less than 0.29. */
double resolve_outlier_count(double outlier_count, int64_t row_count) {
  return outlier_count < 1 ? floor(outlier_count * (double)row_count * (1 + 0x1p-48))
                           : outlier_count;
}

void mark_outliers(centrik_row_list outliers, centrik_result *result) {
  int32_t *labels = (int32_t *)result->labels;
  for (int64_t i = 0; i < outliers.count; i++) {
    ((int64_t *)result->sizes)[labels[outliers.rows[i]]]--;
    labels[outliers.rows[i]] = -1;
  }
}
