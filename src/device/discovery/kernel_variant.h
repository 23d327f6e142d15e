/* The dimensions of the distance tile on a device; cl/common/lanes.cl defines each of them. */
#ifndef CENTRIK_DEVICE_DISCOVERY_KERNEL_VARIANT_H
#define CENTRIK_DEVICE_DISCOVERY_KERNEL_VARIANT_H

#include "device/discovery/device_list.h"
#include "device/discovery/settings.h"

typedef struct kernel_variant {
  int lanes;
  int vectors;
  int points;
  int group_size; /* 1 in the CPU variant */
} kernel_variant;

/* Returns whether the device's vector width, work-group size and local memory allow the tile. */
bool tile_fits(const device_descriptor *descriptor, tile_size tile);

/* Returns the tile of the requested variant, before any cpu_tile or gpu_tile setting. A device that
 * is too small for the GPU variant gets a tile of the CPU variant. */
tile_size get_default_tile(const device_descriptor *descriptor, variant_kind requested);

/* Sets *tile to the device's tile under the settings. Fails if a configured tile does not fit. */
centrik_status select_tile(const device_descriptor *descriptor, const settings *settings,
                           tile_size *tile, error_state *error_state);

kernel_variant get_kernel_variant(const device_descriptor *descriptor, tile_size tile,
                                  centrik_type precision);

static inline const char *get_tile_setting_name(tile_size tile) {
  return tile.group_size > 1 ? "gpu_tile" : "cpu_tile";
}

/* Returns the number of rows that one work-group processes at a time. */
static inline int get_panel_rows(kernel_variant variant) {
  return variant.lanes * variant.vectors * variant.group_size;
}

static inline bool is_vector_cpu(const device_descriptor *descriptor) {
  return descriptor->is_cpu && descriptor->native_float_width >= 4;
}

#endif
