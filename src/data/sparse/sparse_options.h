/* What a call supports, and the precision that it uses, if its rows are sparse. */
#ifndef CENTRIK_DATA_SPARSE_SPARSE_OPTIONS_H
#define CENTRIK_DATA_SPARSE_SPARSE_OPTIONS_H

#include "base/error.h"

/* Rejects the options that sparse rows do not support. Dense rows pass. */
centrik_status check_sparse_options(const centrik_matrix *rows, const centrik_options *options,
                                    bool is_distributed, error_state *error_state);

/* Returns whether `rows` are sparse and need double precision from the start. The host does not
 * refine their results, so doubles are never narrowed. */
bool needs_sparse_doubles(const centrik_matrix *rows, const centrik_options *options,
                          bool is_prediction);

#endif
