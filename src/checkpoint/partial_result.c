#include "checkpoint/partial_result.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

centrik_status partial_result_create(arena *arena, const centrik_options *options,
                                     int64_t site_count, int64_t column_count,
                                     partial_result **created) {
  partial_result *partial = NULL;
  ALLOCATE(arena, partial, 1);
  bool only_adds_centers = options->objective == CENTRIK_OBJECTIVE_LARGEST;
  *partial =
      (partial_result){.objective = options->objective,
                       .min_k = only_adds_centers ? 1 : options->k,
                       .max_k = options->radius >= 0 ? min_int64(site_count, CENTRIK_MAX_CLUSTERS)
                                                     : max_int64(options->k, options->last_k),
                       .column_count = column_count};
  if (options->objective == CENTRIK_OBJECTIVE_SQUARES) {
    ALLOCATE(arena, partial->points, partial->max_k * column_count);
  } else {
    ALLOCATE(arena, partial->sites, partial->max_k);
  }
  *created = partial;
  return CENTRIK_OK;
}

static bool accepts_centers(const partial_result *partial, centrik_objective objective, int k) {
  return partial && partial->objective == objective && k >= partial->min_k && k <= partial->max_k;
}

void record_partial_centers(partial_result *partial, const double *points, int k) {
  if (!accepts_centers(partial, CENTRIK_OBJECTIVE_SQUARES, k)) return;
  partial->k = k;
  memcpy(partial->points, points, (size_t)(k * partial->column_count) * sizeof *points);
}

void record_partial_sites(partial_result *partial, centrik_objective objective,
                          const int64_t *sites, size_t stride, int k, double score) {
  if (!accepts_centers(partial, objective, k)) return;
  if (partial->k > 0 && score >= partial->score && isfinite(partial->score)) return;
  partial->k = k;
  partial->score = score;
  for (int i = 0; i < k; i++)
    memcpy(&partial->sites[i], (const char *)sites + i * stride, sizeof *sites);
}

centrik_status partial_result_broadcast(partial_result *partial, communicator *communicator) {
  TRY(comm_broadcast(communicator, &partial->k, sizeof partial->k));
  size_t k = (size_t)partial->k;
  if (partial->sites)
    return comm_broadcast(communicator, partial->sites, k * sizeof *partial->sites);
  return comm_broadcast(communicator, partial->points,
                        k * (size_t)partial->column_count * sizeof *partial->points);
}
