/* k-medoids state in host memory, in facility-location terms: a medoid is an open site. Opening or
 * closing a site takes time proportional to the size of a cluster, not of the input. Swaps are
 * evaluated from neighbor lists, as in M. Resende and R. Werneck, "A fast swap-based local search
 * procedure for location problems". Sites are numbered as in the neighbor lists. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_OPEN_SITES_H
#define CENTRIK_CLUSTER_KMEDOIDS_OPEN_SITES_H

#include "ops/kmedoids/neighbor_lists.h"

enum { NO_SITE = -1 };

/* An unordered sparse set, with constant-time insertion, removal and lookup. */
typedef struct site_set {
  int count;
  int *members;
  int *positions; /* by site: 1 + its index in `members`, or 0 if it is not a member */
} site_set;

typedef struct open_sites {
  const neighbor_lists *lists;
  site_set movable; /* the open sites that are not kept */
  bool *is_open;
  int64_t cost;    /* the sum of each row's cost at its nearest open site */
  int64_t *gains;  /* by site: the decrease of `cost` if it opens */
  int64_t *losses; /* by open site: the increase of `cost` if it closes */
  int64_t work;    /* list entries read so far */

  /* Private. */
  struct assignment *assignments; /* by row */
  site_set stale;                 /* sites whose rows changed since their swaps were evaluated */
  site_set uncommitted;           /* sites whose state differs from the last commit */
  int64_t *corrections;           /* by site; all 0 outside find_best_replacement */
  int *corrected_sites;           /* the sites with a non-zero correction */
} open_sites;

/* Allocates the state in `arena`, with sites [0, k) open. Sites [0, kept_count) never close.
 * `lists` must outlive it. */
centrik_status open_sites_create(arena *arena, const neighbor_lists *lists, int kept_count, int k,
                                 open_sites *created);

static inline bool site_set_contains(const site_set *set, int site) {
  return set->positions[site] != 0;
}

/* Opens `site` if it is closed, and closes it if it is open. */
void open_sites_toggle(open_sites *sites, int site);

/* Swaps open sites whose rows have changed for nearby sites, until no such swap lowers the cost.
 * fixed_site, unless it is NO_SITE, is neither opened nor closed. */
void open_sites_run_local_search(open_sites *sites, int fixed_site);

/* Accepts all changes since the last commit or revert. */
void open_sites_commit(open_sites *sites);

/* Undoes all changes since the last commit or revert. */
void open_sites_revert(open_sites *sites);

#endif
