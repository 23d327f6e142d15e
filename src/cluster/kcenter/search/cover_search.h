/* Set cover with a given number of sites, by swaps that row weights guide. It follows the idea of
 * vertex weighting tabu search: a row's weight grows each time it is found uncovered.
 *
 * A row starts with weight 0 and is skipped when swaps are evaluated until it has a weight, so the
 * work concentrates on the rows that are hard to cover. The search runs on one host thread, and its
 * scores are integers. */
#ifndef CENTRIK_CLUSTER_KCENTER_SEARCH_COVER_SEARCH_H
#define CENTRIK_CLUSTER_KCENTER_SEARCH_COVER_SEARCH_H

#include "base/job.h"
#include "base/random.h"

/* Reduced distances from rows to their near sites, in compressed sparse row format. */
typedef struct sparse_distances {
  int row_count;
  int site_count;
  int64_t *row_offsets; /* row_count + 1 indices of entries */
  int32_t *entry_sites;
  double *entry_distances;
} sparse_distances;

typedef struct work_budget {
  double work; /* one unit is about one visited entry */
  double swaps;
} work_budget;

typedef enum cover_outcome {
  COVER_FOUND,
  COVER_BUDGET_EXHAUSTED,
  COVER_INFEASIBLE /* some row has no site within the radius, or no site may be swapped */
} cover_outcome;

/* The caller owns the arrays. */
typedef struct cover_problem {
  const sparse_distances *distances;
  double radius;         /* a site covers the rows within this reduced distance */
  int32_t *open_sites;   /* distinct; the initial solution, replaced by the search's last */
  int open_count;        /* an index into open_sites is called a slot */
  int fixed_count;       /* slots below this never change; less than open_count */
  bool removes_one_site; /* first close the site of minimum loss, which decrements open_count */
  int32_t *row_weights;  /* updated, so that the next search continues from them */
} cover_problem;

/* Swaps sites until all rows are covered or `budget`, from which it subtracts its work, is spent.
 */
centrik_status search_cover(job *job, cover_problem *problem, random_stream *random,
                            work_budget *budget, cover_outcome *outcome);

#endif
