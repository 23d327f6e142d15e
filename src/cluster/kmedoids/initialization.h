/* The initial medoids of a k-medoids search. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_INITIALIZATION_H
#define CENTRIK_CLUSTER_KMEDOIDS_INITIALIZATION_H

#include "cluster/kmedoids/swap/swap_search.h"

/* Fails if options->keep, whose rows are distinct, has more than k rows, or if it and the given
 * options->candidates have fewer than k. `candidates` is the output of list_candidates. */
centrik_status check_site_constraints(const dataset *dataset, const centrik_options *options,
                                      centrik_row_list candidates);

/* Sets search->medoids to options->keep, followed by other sites until there are k or no candidates
 * remain. `search` is either `full` or a search on a sample of its rows. `restart` counts from 0.
 */
centrik_status initialize_medoids(const swap_search *full, const centrik_options *options,
                                  int64_t restart, swap_search *search);

/* Lists options->keep, then options->init_rows, in the data set's arena. Fails unless they are k
 * distinct sites that are allowed. */
centrik_status list_given_medoids(const dataset *dataset, const centrik_options *options,
                                  centrik_row_list *sites);

#endif
