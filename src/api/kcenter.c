/* The entry points that take k-center's options, and their validation. */
#include "cluster/kcenter/kcenter.h"

#include "api/sites.h"
#include "api/stream.h"
#include "api/validation.h"

#include <inttypes.h>

enum { ROLE_KEPT = 1, ROLE_INITIAL = 2, ROLE_CANDIDATE = 4 };

static void add_role(unsigned char *roles, centrik_row_list rows, unsigned role) {
  for (int64_t i = 0; i < rows.count; i++) roles[rows.rows[i]] |= role;
}

/* Checks that the initial rows are distinct candidates that are not kept, and that at least k sites
 * are allowed. */
static centrik_status check_site_roles(int64_t site_count, const centrik_options *options,
                                       arena *arena) {
  unsigned char *roles = NULL;
  bool has_candidates = options->candidates.count > 0;
  ALLOCATE(arena, roles, site_count);
  add_role(roles, options->candidates, ROLE_CANDIDATE);
  add_role(roles, options->keep, ROLE_KEPT);
  for (int64_t i = 0; i < options->init_rows.count; i++) {
    int64_t row = options->init_rows.rows[i];
    bool is_repeated = roles[row] & (ROLE_KEPT | ROLE_INITIAL);
    if (is_repeated || (has_candidates && !(roles[row] & ROLE_CANDIDATE))) {
      return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "starting row %" PRId64 " %s", row,
                  is_repeated ? "is given twice as a kept or starting row" : "is not a candidate");
    }
    roles[row] |= ROLE_INITIAL;
  }
  if (!has_candidates) return CENTRIK_OK;
  int64_t allowed_count = 0;
  for (int64_t site = 0; site < site_count; site++) allowed_count += roles[site] != 0;
  if (allowed_count >= options->k) return CENTRIK_OK;
  return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
              "k is %" PRId64 ", but only %" PRId64 " rows are kept or candidates", options->k,
              allowed_count);
}

static centrik_status check_kcenter_input(const centrik_matrix *rows,
                                          const centrik_options *options,
                                          error_state *error_state) {
  int64_t site_count = rows->rows > 0 ? count_given_sites(rows, options) : 0;
  bool has_k = options->radius < 0;
  if (options->sites && options->k > site_count) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "k is %" PRId64 " and there are only %" PRId64 " sites", options->k, site_count);
  }
  TRY(check_k(&(centrik_matrix){.rows = site_count}, has_k ? options->k : 1, error_state));
  TRY(check_kept_rows(site_count, options->keep, error_state));
  TRY(check_row_list(site_count, options->init_rows, "starting", error_state));
  TRY(check_row_list(site_count, options->candidates, "candidate", error_state));
  int64_t given_count = options->keep.count + options->init_rows.count;
  int64_t max_k = has_k ? options->k : CENTRIK_MAX_CLUSTERS;
  if (given_count > max_k) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "k is %" PRId64 ", but %" PRId64 " rows are kept or starting rows", max_k,
                given_count);
  }
  arena scratch = {.error_state = error_state};
  TRY_SCOPED(&scratch, check_site_roles(site_count, options, &scratch));
  return CENTRIK_OK;
}

#define INIT_CHOICES                                                                               \
  (CHOICE_BIT(CENTRIK_INIT_DEFAULT) | CHOICE_BIT(CENTRIK_INIT_FARTHEST) |                          \
   CHOICE_BIT(CENTRIK_INIT_RANDOM))
#define GREEDY_CHOICES                                                                             \
  (CHOICE_BIT(CENTRIK_ALGORITHM_DEFAULT) | CHOICE_BIT(CENTRIK_ALGORITHM_GREEDY))

const problem kcenter_problem = {
    .name = "kcenter",
    .objective = CENTRIK_OBJECTIVE_LARGEST,
    .used_options = USES_FIT_OPTIONS | USES_LAST_K | USES_KEEP | USES_CANDIDATES | USES_RADIUS |
                    USES_OUTLIER_COUNT | USES_SITES | USES_DIRECTED,
    .quick_is_site_by_site = true,
    .choices = {[CENTRIK_CHOICE_METRIC] = ~0U,
                [CENTRIK_CHOICE_ALGORITHM] = GREEDY_CHOICES |
                                             CHOICE_BIT(CENTRIK_ALGORITHM_EXTREME) |
                                             CHOICE_BIT(CENTRIK_ALGORITHM_STREAM),
                [CENTRIK_CHOICE_EFFORT] = ~0U,
                [CENTRIK_CHOICE_INIT] = INIT_CHOICES},
    .check = check_kcenter_input,
    .solve = solve_kcenter,
};

const problem sampling_problem = {
    .name = "farthest point sampling",
    .objective = CENTRIK_OBJECTIVE_LARGEST,
    .used_options = USES_FIT_OPTIONS | USES_RADIUS,
    .choices = {[CENTRIK_CHOICE_METRIC] = ~CHOICE_BIT(CENTRIK_METRIC_GRAPH),
                [CENTRIK_CHOICE_ALGORITHM] = GREEDY_CHOICES,
                [CENTRIK_CHOICE_EFFORT] = ~0U,
                [CENTRIK_CHOICE_INIT] = INIT_CHOICES},
    .check = check_kcenter_input,
    .solve = sample_farthest_points,
};

/* Returns a description of the first option that options->algorithm does not support, or NULL. */
static const char *find_unsupported_option(const centrik_options *options) {
  if (CHOICE_BIT(options->algorithm) & GREEDY_CHOICES) return NULL;
  if (is_precomputed(get_metric(options->metric))) return "the precomputed and graph metrics";
  if (options->radius >= 0) return "radius";
  if (options->candidates.count != 0) return "candidates";
  if (options->init_rows.count != 0) return "init_rows";
  if (options->init == CENTRIK_INIT_RANDOM) return "init = random";
  if (options->algorithm == CENTRIK_ALGORITHM_EXTREME) return NULL;
  if (options->metric == CENTRIK_METRIC_GOWER) return "the gower metric";
  if (options->keep.count != 0) return "keep";
  if (options->restarts > 1) return "restarts > 1";
  if (options->last_k != 0) return "a range of k";
  if (options->checkpoint) return "checkpoint";
  if (options->effort > CENTRIK_EFFORT_QUICK) return "an effort other than quick";
  return options->standardize ? "standardize" : NULL;
}

/* Like call_begin, and also rejects the combinations of options that k-center does not support. */
static centrik_status begin_kcenter_call(call *call, centrik_context *context,
                                         const problem *problem, const centrik_matrix *rows,
                                         const centrik_options *given_options) {
  TRY(call_begin(call, context, problem, rows, given_options));
  const centrik_options *options = &call->options;
  error_state *error_state = &context->error_state;
  if (options->radius >= 0 && options->k != 0) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "set k or radius, not both; got k = %" PRId64 " and radius = %g", options->k,
                options->radius);
  }
  if (options->init_centers) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "%s does not support init_centers, because its centers are rows; use init_rows",
                problem->name);
  }
  if (options->algorithm == CENTRIK_ALGORITHM_STREAM && context->communicator.transport.add) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the stream algorithm cannot be shared among ranks");
  }
  const char *unsupported = find_unsupported_option(options);
  if (!unsupported) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
              "the %s algorithm does not support %s; greedy does",
              centrik_choice_name(CENTRIK_CHOICE_ALGORITHM, (int)options->algorithm), unsupported);
}

centrik_status centrik_kcenter(centrik_context *context, const centrik_matrix *rows,
                               const centrik_options *options, centrik_result **result) {
  call call;
  if (result) *result = NULL;
  TRY(begin_kcenter_call(&call, context, &kcenter_problem, rows, options));
  bool is_stream = result && call.options.algorithm == CENTRIK_ALGORITHM_STREAM;
  return is_stream ? fit_stream_and_label(&call, result) : call_solve(&call, result);
}

centrik_status centrik_farthest_points(centrik_context *context, const centrik_matrix *rows,
                                       const centrik_options *options, centrik_result **result) {
  call call;
  if (result) *result = NULL;
  TRY(begin_kcenter_call(&call, context, &sampling_problem, rows, options));
  return call_solve(&call, result);
}

centrik_status centrik_stream_create(centrik_context *context, const centrik_options *options,
                                     centrik_stream **created) {
  /* This first call only converts the options to the size of this version. */
  const problem any_options = {"stream", .used_options = ~0U, .choices = {~0U, ~0U, ~0U, ~0U}};
  call call;
  if (!created) return CENTRIK_ERROR_ARGUMENT;
  *created = NULL;
  TRY(call_begin(&call, context, &any_options, NULL, options));
  centrik_options stream_options = call.options;
  stream_options.algorithm = CENTRIK_ALGORITHM_STREAM;
  stream_options.effort = options->effort;
  TRY(begin_kcenter_call(&call, context, &kcenter_problem, NULL, &stream_options));
  return stream_create_from_call(&call, created);
}
