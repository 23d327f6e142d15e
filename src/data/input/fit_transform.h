/* Chooses the shift and scale of a transform from the rows. */
#ifndef CENTRIK_DATA_INPUT_FIT_TRANSFORM_H
#define CENTRIK_DATA_INPUT_FIT_TRANSFORM_H

#include "comm/communicator.h"
#include "data/input/matrix.h"
#include "data/input/transform.h"

/* Collective if `matrix` is distributed. Sets medians[j] to the median of column j over a few
 * evenly spaced rows, which are first transformed unless `transform` is NULL. */
centrik_status compute_sample_medians(job *job, const centrik_matrix *matrix,
                                      const transform *transform, double *medians);

/* Collective. Sets shift, scale, is_affine and origin of a transform whose other fields are set:
 * from `given` unless that is NULL, and otherwise from `matrix`, of which this rank holds `local`.
 * job->arena owns the arrays. */
centrik_status fit_transform(job *job, communicator *communicator, const centrik_matrix *matrix,
                             local_partition local, const centrik_frame *given, bool standardize,
                             transform *transform);

#endif
