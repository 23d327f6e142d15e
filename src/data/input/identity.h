/* Identifies the input of a fit, so that a checkpoint resumes only the same one. */
#ifndef CENTRIK_DATA_INPUT_IDENTITY_H
#define CENTRIK_DATA_INPUT_IDENTITY_H

#include "checkpoint/checkpoint.h"
#include "data/input/distributed_matrix.h"

/* Collective. Sets *identity to digests of the rows and weights, and of the options. `rows` is the
 * matrix of all ranks. The digests do not depend on how the rows are divided among ranks. */
centrik_status compute_journal_identity(job *job, const char *problem_name,
                                        const centrik_options *options, const centrik_matrix *rows,
                                        const distributed_matrix *distributed,
                                        journal_identity *identity);

#endif
