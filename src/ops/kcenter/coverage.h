/* Each row's nearest center and its reduced distance, for a set of centers that only grows.
 *
 * Adding a center does no work; queries apply the pending centers in batches, by one of three
 * methods: lazy_coverage.h in general, cell_coverage.h for few columns, and graph_coverage.h for a
 * graph without a distance matrix. */
#ifndef CENTRIK_OPS_KCENTER_COVERAGE_H
#define CENTRIK_OPS_KCENTER_COVERAGE_H

#include "ops/kcenter/far_rows.h"

typedef struct coverage {
  const dataset *dataset;
  far_row *centers; /* sites in label order, each with its distance when it was added */
  int count;
  int capacity;
  int max_farthest_count; /* of rows that coverage_list_farthest returns */
  struct coverage_state *state;
} coverage;

/* Creates an empty coverage for up to `capacity` centers, in the data set's arena.
 * initial_distances is NULL, or holds each row's distance to other centers and is overwritten. */
centrik_status coverage_create(const dataset *dataset, int capacity, row_array *initial_distances,
                               coverage **created);

/* Like coverage_create, but coverage_label must not be called. Faster with few columns. */
centrik_status coverage_create_unlabelled(const dataset *dataset, int capacity, coverage **created);

/* Requires count < capacity. */
static inline void coverage_add_center(coverage *coverage, far_row center) {
  coverage->centers[coverage->count++] = center;
}

/* Adds each site as a center, with an infinite distance. */
static inline void coverage_add_sites(coverage *coverage, centrik_row_list sites) {
  for (int64_t i = 0; i < sites.count; i++)
    coverage_add_center(coverage, (far_row){sites.rows[i], INFINITY});
}

/* Returns whether to stop adding centers, given the farthest row's distance `radius`. */
static inline bool coverage_is_done(const coverage *coverage, double radius, double target_radius) {
  return coverage->count == coverage->capacity || radius <= target_radius;
}

/* Reports count / capacity to the job. Fails with CENTRIK_CANCELLED if the job is cancelled. */
static inline centrik_status coverage_report_progress(const coverage *coverage) {
  double fraction = (double)coverage->count / coverage->capacity;
  return job_report(coverage->dataset->execution->job, "choosing centers", fraction, NAN);
}

/* Lists a prefix of the rows of positive weight in farthest-first order. The list is empty only if
 * all of them are at distance 0; its length depends on the device and on earlier calls. The
 * coverage owns the items, which are valid until the next call. */
centrik_status coverage_list_farthest(coverage *coverage, far_row_list *farthest);

/* Returns each row's label, the lowest of a tie, and reduced distance, in row order. The data set's
 * arena owns both arrays. */
centrik_status coverage_label(coverage *coverage, row_array **labels, row_array **distances);

/* Computes the same for the centers `sites`, into host arrays of row_count entries. */
centrik_status compute_nearest_sites(const dataset *dataset, centrik_row_list sites,
                                     int32_t *labels, double *distances);

#endif
