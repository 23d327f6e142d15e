#include "device/discovery/tile_sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int parse_tile_list(const char *list, tile_size tiles[MAX_TILES]) {
  int count = 0;
  for (; *list && count < MAX_TILES; list += strspn(list, ", ")) {
    tile_size *tile = &tiles[count++];
    char *end = NULL;
    tile->vectors = (int)strtol(list, &end, 10);
    tile->points = (int)strtol(end + 1, &end, 10);
    tile->group_size = *end == 'x' ? (int)strtol(end + 1, &end, 10) : 1;
    (void)snprintf(tile->name, sizeof tile->name, "%.*s", (int)(end - list), list);
    list = end;
  }
  return count;
}

static bool matches_device(const tile_override *entry, const char *device) {
  return strncmp(entry->device, device, sizeof entry->device - 1) == 0;
}

static bool add_override(tile_overrides *overrides, tile_size tile, const char *device) {
  if (!*device) overrides->count = 0;
  int index = 0;
  while (index < overrides->count && !matches_device(&overrides->entries[index], device)) index++;
  if (index == MAX_TILE_OVERRIDES) return false;
  tile_override *entry = &overrides->entries[index];
  entry->tile = tile;
  (void)snprintf(entry->device, sizeof entry->device, "%s", device);
  overrides->count += index == overrides->count;
  return true;
}

bool parse_tile_override(tile_overrides *overrides, const char *list, const char *text) {
  tile_size tiles[MAX_TILES];
  size_t length = strcspn(text, " \t");
  for (int i = parse_tile_list(list, tiles) - 1; i >= 0; i--) {
    if (strlen(tiles[i].name) == length && strncmp(tiles[i].name, text, length) == 0)
      return add_override(overrides, tiles[i], text + length + strspn(text + length, " \t"));
  }
  return false;
}

const tile_size *find_tile_override(const tile_overrides *overrides, const char *device) {
  for (int i = overrides->count - 1; i >= 0; i--) {
    const tile_override *entry = &overrides->entries[i];
    if (!*entry->device || matches_device(entry, device)) return &entry->tile;
  }
  return NULL;
}
