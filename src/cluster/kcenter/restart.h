/* One restart of k-center: the centers that options->algorithm selects from one initialization. */
#ifndef CENTRIK_CLUSTER_KCENTER_RESTART_H
#define CENTRIK_CLUSTER_KCENTER_RESTART_H

#include "ops/kcenter/coverage.h"

typedef struct restart {
  bool needs_labels;  /* the only input: whether coverage_label will be called */
  coverage *coverage; /* holds the centers; the data set's arena owns it */
  double radius;      /* reduced; NaN after `extreme` if there is no other restart to compare */
  double lower_bound; /* reduced; NaN if there is none */
} restart;

/* Runs restart number restart_index >= 0, with a random stream of its own. */
centrik_status run_restart(const dataset *dataset, const centrik_options *options,
                           int64_t restart_index, restart *restart);

/* Runs farthest-first from options->keep and options->init_rows, ignoring options->algorithm and
 * options->init. Fails if options->radius is given and cannot be met. */
centrik_status run_greedy(const dataset *dataset, const centrik_options *options, restart *restart);

/* Returns whether the options leave the first free center open, so that restarts can differ. */
bool can_randomize_first_center(const centrik_options *options);

/* Returns whether half of run_greedy's radius is a lower bound under a true metric. */
bool is_half_radius_a_bound(const dataset *dataset, const centrik_options *options);

#endif
