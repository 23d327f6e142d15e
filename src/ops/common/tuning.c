#include "ops/common/tuning.h"

// clang-format off
/* The same for every device class; measured on CPUs only. */
#define COMMON_THRESHOLDS                                  \
  .cache_read_operations = 16,                             \
  .cache_write_operations = 100,                           \
  .swap_min_box_medoids = 3,                               \
  .swap_min_quantized_medoids = 10,                        \
  .swap_min_quantized_columns = 9,                         \
  .swap_scattered_read_factor = 32,                        \
  .cache_min_rows_for_short_chunks = 1024,                 \
  .cache_min_rows_for_long_chunks = 4096,                  \
  .seeding_max_box_columns = 4,                            \
  .seeding_min_box_centers = 24,                           \
  .seeding_min_quantized_columns = 5,                      \
  .seeding_min_quantized_centers = 32,                     \
  .seeding_max_mask_fraction = 0.5,                        \
  .coverage_max_box_columns = 6,                           \
  .coverage_box_center_factor = 32,                        \
  .coverage_min_prefilter_columns = 12,                    \
  .coverage_min_prefilter_centers = 64,                    \
  .coverage_min_relabel_columns = 5,                       \
  .coverage_min_relabel_centers = 64,                      \
  .coverage_stale_batch_centers = 64,                      \
  .farthest_max_list_rows = 2048,                          \
  .farthest_max_list_values = 3 << 16,                     \
  .farthest_negligible_operations = 1 << 19,               \
  .subproblems_per_work_group = 16,                        \
  .assignment_min_dot_columns = 12,                        \
  .assignment_min_conversion_centers = 64,                 \
  .assignment_max_box_columns = 4,                         \
  .assignment_min_box_centers = 12,                        \
  .assignment_min_loose_box_centers = 192

/* The same for every lane count of the CPU variant. */
#define CPU_THRESHOLDS                                     \
  .coverage_box_center_fraction = 1.0 / 16,                \
  .coverage_updated_row_fraction = 0.25,                   \
  .assignment_min_dot_centers = 6,                         \
  .assignment_min_group_operations = 3000,                 \
  .small_iteration_operations = 6e6,                       \
  .spatial_sort_operations = 3000,                         \
  .point_task_values = 16384
// clang-format on

/* The CPU variant with 16 lanes: AVX-512 in single precision. */
static const tuning wide_cpu_tuning = {
    COMMON_THRESHOLDS,
    CPU_THRESHOLDS,
    .assignment_min_quantized_centers = 192,
};

/* The CPU variant with fewer than 16 lanes. */
static const tuning narrow_cpu_tuning = {
    COMMON_THRESHOLDS,
    CPU_THRESHOLDS,
    .assignment_min_quantized_centers = 12,
};

/* The GPU variant. A value that equals one above was measured on CPUs only. */
static const tuning gpu_tuning = {
    COMMON_THRESHOLDS,
    .coverage_box_center_fraction = 1,
    .coverage_updated_row_fraction = 1,
    .assignment_min_dot_centers = 48,
    .assignment_min_quantized_centers = 192,
    .assignment_min_group_operations = 6000,
    .small_iteration_operations = 2e5,
    .spatial_sort_operations = 200000,
    .point_task_values = 64,
};

const tuning *get_tuning(kernel_variant variant) {
  if (variant.group_size > 1) return &gpu_tuning;
  return variant.lanes == 16 ? &wide_cpu_tuning : &narrow_cpu_tuning;
}
