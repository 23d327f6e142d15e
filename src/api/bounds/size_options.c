#include "api/bounds/size_options.h"

#include <math.h>

const char *get_size_option_name(const centrik_options *options) {
  if (options->balanced) return "balanced";
  if (options->max_size != 0) return "max_size";
  if (options->min_size != 0) return "min_size";
  return options->demands ? "demands" : NULL;
}

centrik_status check_size_options(const centrik_options *options, error_state *error_state) {
  const char *name = get_size_option_name(options);
  if (!name) return CENTRIK_OK;
  if (!(options->min_size >= 0 && options->min_size < INFINITY && options->max_size >= 0)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "min_size must be finite and >= 0, and max_size >= 0, got %g and %g",
                options->min_size, options->max_size);
  }
  if (options->max_size > 0 && options->min_size > options->max_size) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "min_size must be at most max_size, got %.15g and %.15g", options->min_size,
                options->max_size);
  }
  const char *conflict = NULL;
  if (options->last_k) conflict = "a range of k";
  if (options->checkpoint) conflict = "a checkpoint";
  if (options->balanced && options->demands) conflict = "demands; set min_size and max_size";
  if (!conflict) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "%s cannot be combined with %s", name, conflict);
}
