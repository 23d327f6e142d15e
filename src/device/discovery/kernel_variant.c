#include "device/discovery/kernel_variant.h"

#include "base/numbers.h"

enum {
  GPU_VECTOR_FLOATS = 4,
  STAGED_BYTES_PER_ROW = 72,  /* of a panel in local memory; see cl/common/work_group.cl */
  MIN_STAGED_ROWS = 256,      /* a shorter panel stages more columns at a time */
  OTHER_LOCAL_BYTES = 8 << 10 /* a work-group's other local memory, and the driver's */
};

static int get_floats_per_vector(const device_descriptor *descriptor, tile_size tile) {
  if (tile.group_size == 1) return (int)clamp_int64(descriptor->native_float_width, 4, 16);
  /* Intel's compiler would keep the sums of longer vectors in memory. */
  return descriptor->is_gpu && descriptor->is_intel ? GPU_VECTOR_FLOATS / 2 : GPU_VECTOR_FLOATS;
}

bool tile_fits(const device_descriptor *descriptor, tile_size tile) {
  /* A CPU's kernels keep one value for each of the tile's points in one vector. */
  if (tile.group_size == 1) return tile.points <= get_floats_per_vector(descriptor, tile);
  int64_t rows =
      max_int64((int64_t)GPU_VECTOR_FLOATS * tile.vectors * tile.group_size, MIN_STAGED_ROWS);
  return tile.group_size <= descriptor->max_group_size &&
         rows * STAGED_BYTES_PER_ROW + OTHER_LOCAL_BYTES <= descriptor->local_memory_bytes;
}

tile_size get_default_tile(const device_descriptor *descriptor, variant_kind requested) {
  tile_size gpu_tile = {1, 16, 64, "1x16x64"};
  bool uses_gpu_variant =
      requested == VARIANT_GPU || (requested == VARIANT_AUTO && !is_vector_cpu(descriptor));
  if (uses_gpu_variant && tile_fits(descriptor, gpu_tile)) return gpu_tile;
  /* AVX-512 has 32 vector registers and holds 16 sums; AVX2 has 16 and holds 8. */
  return descriptor->native_float_width >= 16 ? (tile_size){2, 8, 1, "2x8"}
                                              : (tile_size){2, 4, 1, "2x4"};
}

centrik_status select_tile(const device_descriptor *descriptor, const settings *settings,
                           tile_size *tile, error_state *error_state) {
  *tile = get_default_tile(descriptor, settings->kernels);
  const tile_size *configured = find_tile_override(
      tile->group_size > 1 ? &settings->gpu_tiles : &settings->cpu_tiles, descriptor->info.name);
  if (configured) *tile = *configured;
  if (tile_fits(descriptor, *tile)) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "%s is too small for the setting %s = %s",
              descriptor->info.name, get_tile_setting_name(*tile), tile->name);
}

kernel_variant get_kernel_variant(const device_descriptor *descriptor, tile_size tile,
                                  centrik_type precision) {
  int floats = get_floats_per_vector(descriptor, tile);
  return (kernel_variant){.lanes =
                              precision == CENTRIK_FLOAT64 ? (int)max_int64(floats / 2, 2) : floats,
                          .vectors = tile.vectors,
                          .points = tile.points,
                          .group_size = tile.group_size};
}
