/* Builds a centrik_result in input units. The caller releases *result with
 * centrik_result_free. */
#ifndef CENTRIK_API_RESULT_H
#define CENTRIK_API_RESULT_H

#include "cluster/k_range.h"
#include "cluster/scores/scores.h"

/* Collective. Copies the solution, and rechecks a sample of its labels and distances on the host.
 * selection->tried is NULL unless a range of k was searched. */
centrik_status result_create(const dataset *dataset, const centrik_options *options,
                             const solution *solution, const k_selection *selection,
                             centrik_result **result);

/* Collective. Copies the centers of the data set's partial result, with no labels or objective.
 * Leaves *result unchanged if there are none. */
centrik_status result_create_partial(const dataset *dataset, const centrik_options *options,
                                     centrik_result **result);

/* Creates the result of centrik_score. */
centrik_status result_create_from_scores(const dataset *dataset, const labelled_rows *labelled,
                                         centrik_scores scores, centrik_result **result);

#endif
