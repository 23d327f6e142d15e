#include "base/geometry.h"

#include "base/vectorize.h"

VECTORIZED static double sum_squared_differences(const double *a, const double *b,
                                                 int64_t column_count) {
  enum { PARTIAL_SUM_COUNT = 8 };
  double sums[PARTIAL_SUM_COUNT] = {0};
  double sum = 0;
  int64_t j = 0;
  if (column_count >= PARTIAL_SUM_COUNT) {
    for (; j + PARTIAL_SUM_COUNT <= column_count; j += PARTIAL_SUM_COUNT) {
      for (int i = 0; i < PARTIAL_SUM_COUNT; i++)
        sums[i] += (a[j + i] - b[j + i]) * (a[j + i] - b[j + i]);
    }
    for (int i = 0; i < PARTIAL_SUM_COUNT; i++) sum += sums[i];
  }
  for (; j < column_count; j++) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}

double compute_squared_distance(const double *a, const double *b, int64_t column_count) {
  return sum_squared_differences(a, b, column_count);
}
