/* Copies of a solution's centers, from which any of the three problems can be solved again. */
#ifndef CENTRIK_CLUSTER_SAVED_CENTERS_H
#define CENTRIK_CLUSTER_SAVED_CENTERS_H

#include "base/random.h"
#include "cluster/common/solution.h"

/* Points for k-means, or else the sites that are not in options->keep. */
typedef struct saved_centers {
  double *points; /* NULL unless options->objective is CENTRIK_OBJECTIVE_SQUARES */
  int64_t *sites;
  int64_t count;
} saved_centers;

/* Returns the bytes that saved_centers_create allocates for each center. */
int64_t get_saved_center_bytes(const dataset *dataset, const centrik_options *options);

/* Creates an empty set in the data set's arena. */
centrik_status saved_centers_create(const dataset *dataset, const centrik_options *options,
                                    int64_t capacity, saved_centers *created);

/* Replaces the contents of `saved` with the centers of `solution`. */
void save_centers(const dataset *dataset, const centrik_options *options, const solution *solution,
                  saved_centers *saved);

/* Replaces the contents of `destination` with those of `source`, less the center at `omitted`,
 * which may be -1. */
void copy_saved_centers(const dataset *dataset, const saved_centers *source, int64_t omitted,
                        saved_centers *destination);

/* Sets `saved` to the centers of `solution` plus one sampled as in k-means++. k-center gets no new
 * center, because it extends any initial set. Sets *is_extended to false if none can be added. */
centrik_status save_extended_centers(const dataset *dataset, const centrik_options *options,
                                     const solution *solution, random_stream *random,
                                     saved_centers *saved, bool *is_extended);

/* Sets *index to the center of the smaller of the two clusters that are cheapest to merge by Ward's
 * criterion, or to -1 if `saved` is empty. sizes[i] is the row count of center i. */
centrik_status find_redundant_center(const dataset *dataset, const saved_centers *saved,
                                     const int64_t *sizes, int64_t *index);

#endif
