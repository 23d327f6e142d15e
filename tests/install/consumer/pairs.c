/* Clusters two pairs of points and prints the objective. It is both C and C++. */
#include <centrik.h>
#include <stdio.h>

int main(void) {
  const float values[] = {0, 0, 0, 2, 10, 0, 10, 4};
  // NOLINTNEXTLINE(clang-diagnostic-missing-field-initializers): the fields of version 0.1
  const centrik_matrix rows = {CENTRIK_FLOAT32, 4, 2, values, 0, NULL, NULL, NULL};
  centrik_options options;
  centrik_options_init(&options);
  options.k = 2;

  centrik_context *context = NULL;
  centrik_result *result = NULL;
  if (centrik_context_create(&context) != CENTRIK_OK) return 1;
  const centrik_status status = centrik_kmeans(context, &rows, &options, &result);
  if (status == CENTRIK_OK) {
    printf("%g\n", result->objective);
    centrik_result_free(result);
  } else {
    puts(centrik_context_error(context));
  }
  centrik_context_destroy(context);
  return status != CENTRIK_OK;
}
