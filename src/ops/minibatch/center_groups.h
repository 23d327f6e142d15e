/* Groups of nearby centers, about 3 sqrt(k) of them, from a few of Lloyd's iterations on the
 * centers. Every rank computes the same groups, and nothing here is collective. */
#ifndef CENTRIK_OPS_MINIBATCH_CENTER_GROUPS_H
#define CENTRIK_OPS_MINIBATCH_CENTER_GROUPS_H

#include "ops/minibatch/list_search.h"

typedef struct center_groups {
  const grid_points *centers;
  int k;
  int capacity;
  int count; /* no group is empty */
  float *mean_positions;
  grid_points means;
  int32_t *labels;  /* the group of each center */
  int32_t *members; /* the centers, sorted by group */
  int32_t *offsets; /* count + 1 offsets into `members` */
  candidate_lists member_lists;
} center_groups;

/* The data set's arena owns the arrays. The groups borrow `centers`. */
centrik_status center_groups_create(const grid_points *centers, int k, center_groups *groups);

/* Groups the centers, which were written from `positions`. It overwrites the search's queries. */
centrik_status center_groups_compute(center_groups *groups, list_search *search,
                                     const float *positions);

/* Creates a list for each group in the data set's arena: its own members, then those of the groups
 * with the nearest means, up to at least min_length <= k centers. */
centrik_status list_group_surroundings(const center_groups *groups, int min_length,
                                       candidate_lists *lists);

#endif
