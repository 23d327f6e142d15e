/* The self-test's checks. Each compares a device's result with a naive computation on the host, in
 * double precision. */
#ifndef CENTRIK_DIAGNOSTICS_REFERENCE_CHECKS_H
#define CENTRIK_DIAGNOSTICS_REFERENCE_CHECKS_H

#include "api/context.h"

typedef struct test_case {
  centrik_context *context;
  job *job;            /* its arena owns what a check allocates */
  centrik_matrix rows; /* small integers, so that sums of their squares are exact */
  centrik_options options;
  centrik_type precision; /* for check_labels */
} test_case;

/* Fails with CENTRIK_ERROR_DEVICE for a wrong result, and names the actual and expected values. */
typedef centrik_status check_fn(test_case *test_case);

/* These use the first k rows as centers. */
centrik_status check_distances(test_case *test_case);
centrik_status check_labels(test_case *test_case);
centrik_status check_neighbors(test_case *test_case);
centrik_status check_cheapest_centers(test_case *test_case);
centrik_status check_cluster_costs(test_case *test_case);

/* These run a fit or a score. */
centrik_status check_lloyd(test_case *test_case);
centrik_status check_seeding(test_case *test_case);
centrik_status check_swaps(test_case *test_case);
centrik_status check_farthest_first(test_case *test_case);
centrik_status check_batched_sampling(test_case *test_case);
centrik_status check_silhouette(test_case *test_case);

#endif
