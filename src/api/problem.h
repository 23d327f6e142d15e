/* The description of one kind of library call: the options that it uses, and its validation and
 * solver. */
#ifndef CENTRIK_API_PROBLEM_H
#define CENTRIK_API_PROBLEM_H

#include "cluster/k_range.h"

#define CHOICE_BIT(value) (1U << (value))

/* One bit for each field of centrik_options. Every problem uses `metric` and `progress`. */
enum {
  USES_K = 1 << 0,
  USES_ALGORITHM = 1 << 1,
  USES_EFFORT = 1 << 2,
  USES_INIT = 1 << 3,
  USES_INIT_CENTERS = 1 << 4,
  USES_INIT_ROWS = 1 << 5,
  USES_WEIGHTS = 1 << 6,
  USES_SEED = 1 << 7,
  USES_RESTARTS = 1 << 8,
  USES_MAX_ITERATIONS = 1 << 9,
  USES_TOLERANCE = 1 << 10,
  USES_STANDARDIZE = 1 << 11,
  USES_WANT_DISTANCES = 1 << 12,
  USES_FRAME = 1 << 13,
  USES_KEEP = 1 << 14,
  USES_CANDIDATES = 1 << 15,
  USES_SAMPLE = 1 << 16,
  USES_RADIUS = 1 << 17,
  USES_OBJECTIVE = 1 << 18,
  USES_LAST_K = 1 << 19,
  USES_CHECKPOINT = 1 << 20,
  USES_WANT_PARTIAL = 1 << 21,
  USES_CENTERS_ONLY = 1 << 22,
  USES_NEIGHBOR_COUNT = 1 << 23,
  USES_SIZE_BOUNDS = 1 << 26, /* min_size, max_size and balanced */
  USES_DEMANDS = 1 << 27,
  USES_OUTLIER_COUNT = 1 << 28,
  USES_SITES = 1 << 29,
  USES_DIRECTED = 1 << 30,
  /* The fields that every fit reads. */
  USES_FIT_OPTIONS = USES_K | USES_ALGORITHM | USES_EFFORT | USES_INIT | USES_INIT_CENTERS |
                     USES_INIT_ROWS | USES_WEIGHTS | USES_SEED | USES_RESTARTS |
                     USES_MAX_ITERATIONS | USES_TOLERANCE | USES_STANDARDIZE | USES_WANT_DISTANCES |
                     USES_CHECKPOINT | USES_WANT_PARTIAL
};

typedef struct problem {
  const char *name;
  centrik_objective objective; /* replaces options.objective, unless USES_OBJECTIVE is set */
  /* USES_ bits. call_begin resets every other field to its default. A problem with USES_K is a fit,
   * and first rejects unused fields that would constrain its search, such as `keep`. */
  unsigned used_options;
  bool measures_only;         /* it needs distances to the given centers, and to no other site */
  bool assigns_first;         /* its first pass may assign all rows to options.init_centers */
  bool quick_is_site_by_site; /* at quick effort; see cost_requirements.is_site_by_site */
  unsigned choices[4];        /* by centrik_choice: the CHOICE_BIT of each accepted value */
  /* Validates the options against the rows; may be NULL. check_options has passed, and a graph or a
   * condensed matrix has the shape of its full cost matrix. */
  centrik_status (*check)(const centrik_matrix *rows, const centrik_options *options,
                          error_state *error_state);

  solve_fn *solve; /* NULL for scoring, which cannot be distributed */
} problem;

extern const problem kmeans_problem, kmedoids_problem, kcenter_problem, sampling_problem;

#endif
