#include "cluster/kmedoids/kmedoids.h"

#include "api/call.h"
#include "api/sites.h"
#include "api/validation.h"

#include <inttypes.h>

static centrik_status check_kmedoids_options(const centrik_matrix *rows,
                                             const centrik_options *options,
                                             error_state *error_state) {
  int64_t site_count = count_given_sites(rows, options);
  TRY(check_k(rows, options->k, error_state));
  if (options->k > site_count) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "k is %" PRId64 " and there are only %" PRId64 " sites", options->k, site_count);
  }
  if (options->init_centers) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the centers of kmedoids are rows: give starting rows, not starting centers");
  }
  TRY(check_row_list(site_count, options->init_rows, "starting", error_state));
  TRY(check_kept_rows(site_count, options->keep, error_state));
  return check_row_list(site_count, options->candidates, "candidate", error_state);
}

const problem kmedoids_problem = {
    .name = "kmedoids",
    .objective = CENTRIK_OBJECTIVE_SUM,
    .used_options = USES_FIT_OPTIONS | USES_LAST_K | USES_KEEP | USES_CANDIDATES | USES_SAMPLE |
                    USES_OUTLIER_COUNT | USES_SITES | USES_DIRECTED | USES_SIZE_BOUNDS |
                    USES_DEMANDS,
    .choices = {[CENTRIK_CHOICE_METRIC] = ~0U,
                [CENTRIK_CHOICE_ALGORITHM] =
                    CHOICE_BIT(CENTRIK_ALGORITHM_DEFAULT) | CHOICE_BIT(CENTRIK_ALGORITHM_EAGER) |
                    CHOICE_BIT(CENTRIK_ALGORITHM_PAM) | CHOICE_BIT(CENTRIK_ALGORITHM_ALTERNATE),
                [CENTRIK_CHOICE_EFFORT] = ~0U,
                [CENTRIK_CHOICE_INIT] =
                    CHOICE_BIT(CENTRIK_INIT_DEFAULT) | CHOICE_BIT(CENTRIK_INIT_KMEANS_PP) |
                    CHOICE_BIT(CENTRIK_INIT_RANDOM) | CHOICE_BIT(CENTRIK_INIT_FARTHEST) |
                    CHOICE_BIT(CENTRIK_INIT_BUILD)},
    .check = check_kmedoids_options,
    .solve = solve_kmedoids,
};

centrik_status centrik_kmedoids(centrik_context *context, const centrik_matrix *rows,
                                const centrik_options *options, centrik_result **result) {
  call call;
  if (result) *result = NULL;
  TRY(call_begin(&call, context, &kmedoids_problem, rows, options));
  return call_solve(&call, result);
}
