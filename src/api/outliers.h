/* The validation of options.outlier_count, and the outliers of a result. */
#ifndef CENTRIK_API_OUTLIERS_H
#define CENTRIK_API_OUTLIERS_H

#include "base/error.h"

/* Checks options->outlier_count, and the options that it cannot be combined with. */
centrik_status check_outlier_options(const centrik_options *options, error_state *error_state);

/* Returns options.outlier_count as a number of rows. A fraction is rounded down. */
double resolve_outlier_count(double outlier_count, int64_t row_count);

/* Gives `outliers` the label -1, and removes them from the sizes. */
void mark_outliers(centrik_row_list outliers, centrik_result *result);

#endif
