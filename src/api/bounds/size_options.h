/* Validation of options.min_size, max_size, balanced and demands, without the rows. */
#ifndef CENTRIK_API_BOUNDS_SIZE_OPTIONS_H
#define CENTRIK_API_BOUNDS_SIZE_OPTIONS_H

#include "base/error.h"

/* Returns the name of the first of those options that is set, or NULL. */
const char *get_size_option_name(const centrik_options *options);

/* Checks their values, and rejects the options that they do not combine with. */
centrik_status check_size_options(const centrik_options *options, error_state *error_state);

#endif
