/* Where centers may be: options.sites, options.directed and infinite costs. With a table of sites,
 * or with a matrix of only a graph's candidates, the data set numbers sites differently from the
 * caller. */
#ifndef CENTRIK_API_SITES_H
#define CENTRIK_API_SITES_H

#include "api/call_state.h"

/* Returns the number of sites that the caller's row lists may index. */
static inline int64_t count_given_sites(const centrik_matrix *rows,
                                        const centrik_options *options) {
  return options->sites ? options->sites->rows : count_sites(rows, options->metric);
}

/* Checks options->sites and options->directed against the other options. */
centrik_status check_site_options(const centrik_options *options, error_state *error_state);

/* Checks call->options.sites, if any, against the rows. */
centrik_status check_site_table(const call *call);

/* Lists the validated keep and candidates of `options` in `arena`, ascending and distinct. */
centrik_status list_allowed_sites(arena *arena, const centrik_options *options,
                                  centrik_row_list *sites);

/* Converts the validated row lists of call->options to the data set's site indices. */
centrik_status renumber_site_options(call *call);

/* Adds the call's table of sites to `dataset`, and marks costs that are not a metric. */
centrik_status apply_site_options(const call *call, dataset *dataset);

/* Converts the centers of `result` to the caller's site indices. */
void renumber_result_sites(const call *call, centrik_result *result);

/* Sets *row to a row of positive weight that no center of `solution` can serve, or to -1. */
centrik_status find_unserved_row(const dataset *dataset, const solution *solution, int64_t *row);

/* Fails if there is such a row. */
centrik_status check_rows_are_served(const call *call, const dataset *dataset,
                                     const solution *solution);

#endif
