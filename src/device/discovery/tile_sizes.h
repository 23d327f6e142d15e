/* The sizes that a distance tile may have, and the user's overrides for each device. */
#ifndef CENTRIK_DEVICE_DISCOVERY_TILE_SIZES_H
#define CENTRIK_DEVICE_DISCOVERY_TILE_SIZES_H

#include <stdbool.h>

/* Vectors x points, and for GPUs x work-items. The kernels need powers of two, at most 32 sums for
 * each work-item, at most 2 vectors on a CPU, and at least 16 work-items in a group. */
#define CPU_TILES "1x8, 2x4, 2x8"
#define GPU_TILES "1x8x64, 1x16x32, 1x16x64, 1x16x128, 1x32x64, 2x8x64, 2x16x64"

enum { MAX_TILES = 8, MAX_TILE_OVERRIDES = 16 };

typedef struct tile_size {
  int vectors;
  int points;
  int group_size; /* 1 in the CPU variant */
  char name[16];
} tile_size;

/* Parses a list such as CPU_TILES into `tiles`, and returns their count. */
int parse_tile_list(const char *list, tile_size tiles[MAX_TILES]);

typedef struct tile_override {
  tile_size tile;
  char device[128]; /* the device's name, truncated; empty for all devices */
} tile_override;

typedef struct tile_overrides {
  tile_override entries[MAX_TILE_OVERRIDES];
  int count;
} tile_overrides;

/* Adds the override in `text`: a tile of `list`, optionally followed by a device's name. It
 * replaces earlier ones. Returns false if the tile is not listed, or if `overrides` is full. */
bool parse_tile_override(tile_overrides *overrides, const char *list, const char *text);

/* Returns the tile for the device with this name, or NULL if no override applies. */
const tile_size *find_tile_override(const tile_overrides *overrides, const char *device);

#endif
