/* Farthest point sampling of many small problems in one launch, with a work-group for each. These
 * are the two optional functions of a batch_solver. */
#ifndef CENTRIK_API_BATCH_JOINT_SAMPLING_H
#define CENTRIK_API_BATCH_JOINT_SAMPLING_H

#include "centrik.h"

bool can_sample_jointly(const centrik_matrix *first, const centrik_matrix *rows,
                        const centrik_options *options);

/* Leaves the result NULL for a problem that needs double precision. */
centrik_status sample_jointly(centrik_context *context, const centrik_matrix *problems, int count,
                              const centrik_options *options, centrik_result **results);

#endif
