/* Simulated annealing on a packing_problem, with ruin-and-recreate steps (G. Schrimpf, J.
 * Schneider, H. Stamm-Wilbrandt and G. Dueck, Journal of Computational Physics 159, 2000). A step
 * may close a cluster and open one, unassigns a few rows, inserts them greedily, and recenters the
 * clusters that changed. A violation of the bounds, and a cluster count other than k, have adaptive
 * costs. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_RUIN_RECREATE_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_RUIN_RECREATE_H

#include "base/job.h"
#include "base/random.h"
#include "cluster/bounds/medoids/packing.h"

typedef struct packing_solution {
  int32_t *sites;  /* k */
  int32_t *labels; /* row_count */
} packing_solution;

typedef struct annealing_schedule {
  int cycle_count;       /* each starts from the best solution so far */
  int64_t step_count;    /* of a cycle */
  double first_fraction; /* the part of the cooling that the first cycle skips */
  bool only_repairs;     /* stop at the first solution within the bounds */
} annealing_schedule;

/* Replaces *solution with the best one found: of the lowest violation, and then the lowest cost. */
centrik_status anneal_packing(job *job, arena *arena, const packing_problem *problem,
                              annealing_schedule schedule, random_stream *random,
                              packing_solution *solution);

#endif
