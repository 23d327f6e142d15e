/* Helpers for the library's tests: contexts, generated data and assertions. */
#ifndef CENTRIK_TESTS_LIBRARY_SUPPORT_H
#define CENTRIK_TESTS_LIBRARY_SUPPORT_H

#include "api/context.h"
#include "base/numbers.h"
#include "base/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef centrik_status fit_function(centrik_context *, const centrik_matrix *,
                                    const centrik_options *, centrik_result **);

/* Like cmocka_run_group_tests. What the functions below return lasts until the group ends. */
#define run_library_tests(tests) cmocka_run_group_tests(tests, NULL, release_test_memory)
int release_test_memory(void **state);
void *allocate_test_memory(int64_t count, size_t size);

/* `settings` is "name=value name=value". The same text gives the same context. */
centrik_context *get_context(const char *settings);

/* Opens the context, and returns its first device. */
device *open_first_device(centrik_context *context);

/* Opens the context, and makes its first device report dedicated memory. */
device *simulate_dedicated_memory(centrik_context *context);

centrik_options make_options(int64_t k);
centrik_matrix wrap_doubles(const double *values, int64_t rows, int64_t columns);
centrik_matrix wrap_floats(const float *values, int64_t rows, int64_t columns);
centrik_matrix convert_to_type(centrik_matrix matrix, centrik_type type); /* from doubles */
centrik_matrix convert_to_floats(centrik_matrix matrix);
centrik_matrix convert_to_sparse(centrik_matrix matrix, centrik_type type); /* from doubles */
double get_value(centrik_matrix matrix, int64_t row, int64_t column);

typedef enum distribution {
  BLOBS,   /* overlapping Gaussian groups */
  LATTICE, /* a few small integers: equal rows and exact ties */
  OFFSET,  /* blobs far from zero and from each other */
  DISTRIBUTION_COUNT
} distribution;

/* Returns a matrix of doubles. */
centrik_matrix generate_rows(distribution distribution, int64_t rows, int64_t columns,
                             uint64_t seed);

/* Returns log-normal weights, of which every seventh is 0. */
double *generate_weights(int64_t rows, uint64_t seed);

/* For any metric but `graph`. */
double compute_reference_distance(centrik_metric metric, centrik_matrix rows, int64_t row,
                                  int64_t site);

/* is_categorical may be NULL. */
double compute_gower_reference(centrik_matrix rows, const bool *is_categorical, int64_t row,
                               int64_t site);

int64_t random_between(random_stream *random, int64_t low, int64_t high);

/* These fail the test, with the library's message, unless the call succeeds. */
const centrik_result *run_fit(centrik_context *context, fit_function *fit, centrik_matrix rows,
                              centrik_options options);
const centrik_result *run_kmeans(centrik_matrix rows, centrik_options options);
const centrik_result *run_predict_on(centrik_context *context, centrik_matrix rows,
                                     centrik_matrix centers, centrik_options options);
const centrik_result *run_predict(centrik_matrix rows, centrik_matrix centers,
                                  centrik_options options);

/* The call must fail with this status, and a message that contains the text. */
void assert_rejected(fit_function *fit, centrik_matrix rows, centrik_options options,
                     centrik_status status, const char *text);

void assert_close(double actual, double expected, double relative_error);

/* Bit for bit. */
void assert_same_result(const centrik_result *a, const centrik_result *b);

#endif
