/* Prints the name and build options of each GPU-variant kernel, for scripts/gpu-registers. They are
 * those that the self-test and the benchmark's first job build. */
#include "api/context.h"
#include "device/opencl.h"
#include "device/program/sources.h"

#include <stdio.h>
#include <stdlib.h>

static int cancel_benchmark(void *user, const centrik_timing *timing) {
  (void)user, (void)timing;
  return 1;
}

static centrik_status list_kernels(centrik_context *context) {
  TRY(centrik_context_set(context, "kernels", "gpu"));
  TRY(centrik_selftest(context, true, NULL, NULL));
  centrik_status status = centrik_bench(context, true, cancel_benchmark, NULL);
  if (status != CENTRIK_CANCELLED) return status;
  for (kernel *kernel = context->devices[0]->handles->kernels; kernel; kernel = kernel->next)
    printf("%s %s\n", kernel->source->name, kernel->options);
  return CENTRIK_OK;
}

int main(void) {
  centrik_context *context = NULL;
  centrik_status status = centrik_context_create(&context);
  if (status == CENTRIK_OK) status = list_kernels(context);
  if (status != CENTRIK_OK) (void)fprintf(stderr, "%s\n", centrik_context_error(context));
  centrik_context_destroy(context);
  return status == CENTRIK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
