/* Local search within size bounds, for k-means and k-medoids: it alternates the assignment of
 * assignment.h with moving each center within its cluster (P. Bradley, K. Bennett and A. Demiriz,
 * "Constrained k-means clustering", Microsoft Research report MSR-TR-2000-65). */
#ifndef CENTRIK_CLUSTER_BOUNDS_ALTERNATION_H
#define CENTRIK_CLUSTER_BOUNDS_ALTERNATION_H

#include "base/random.h"
#include "cluster/bounds/assignment.h"
#include "cluster/common/solution.h"

typedef struct alternation alternation;

typedef struct center_methods {
  /* Moves the centers so that the cost of assignment.labels does not rise. */
  centrik_status (*move_centers)(alternation *search);
  /* Moves the center of `cluster` so that it shares the rows of the cluster of `row`. It may leave
   * the center unchanged. */
  centrik_status (*relocate_center)(alternation *search, int cluster, int64_t row);
  /* Optional. Brings the centers and prices near a local optimum by cheap, inexact iterations;
   * more of them if is_start. It invalidates assignment.labels. */
  centrik_status (*approximate)(alternation *search, bool is_start);
} center_methods;

/* The centers, with the prices that balance them. */
typedef struct center_set {
  double *points; /* k x column_count */
  int64_t *sites; /* k; unused by k-means */
  double *prices;
  double cost;
} center_set;

struct alternation {
  const dataset *dataset;
  const centrik_options *options;
  const center_methods *methods;
  void *method_state;
  int k;
  bounded_assignment assignment;
  center_set centers; /* its prices are those of the assignment */
  double min_gain;    /* of an iteration, as a fraction of the cost */
  double min_shift;   /* of an iteration, as in stop_rule; negative for none */
  random_stream random;
  int64_t iterations; /* of the last run_alternation */
  bool converged;
};

/* Allocates in dataset->arena. The caller then sets the centers. *search must not move. */
centrik_status alternation_init(alternation *search, const dataset *dataset,
                                const centrik_options *options, const size_bounds *bounds);

centrik_status center_set_create(const alternation *search, center_set *created);
void copy_center_set(const alternation *search, center_set *destination, const center_set *source);

/* Assigns the rows to search->centers, and sets its cost. */
centrik_status assign_to_centers(alternation *search, assignment_scope scope);

/* Iterates from search->centers. It ends with an assignment of last_scope. */
centrik_status run_alternation(alternation *search, assignment_scope last_scope);

/* Runs one iteration, and sets *gain to its saving; to 0 if it meets the stopping rule. */
centrik_status run_iteration(alternation *search, assignment_scope scope, double *gain);

/* Reports the progress, with the cost of search->centers. */
centrik_status report_alternation(const alternation *search, double fraction);

/* Uploads `labels` to an array in the data set's arena, with outlier_label in place of -1. */
centrik_status upload_served_labels(const dataset *dataset, const int32_t *labels,
                                    int32_t outlier_label, row_array **created);

#endif
