/* Resolves the `device` setting to indices in a device list. */
#ifndef CENTRIK_DEVICE_DISCOVERY_SELECTION_H
#define CENTRIK_DEVICE_DISCOVERY_SELECTION_H

#include "device/discovery/device_list.h"

enum { ANY_DEVICE = -1 };

/* Writes the indices of the usable devices, and returns their count. GPUs with dedicated memory
 * come first, then other GPUs, then the rest; within each class, the largest comes first. */
int device_list_rank(const device_list *device_list, int indices[MAX_DEVICES]);

/* Returns whether `setting` leaves the selection to the library: it is empty, "auto" or
 * "auto:INDEX". Sets *gpu_index to that INDEX, or to ANY_DEVICE. */
bool parse_automatic_selection(const char *setting, int *gpu_index);

/* Sets `indices` and *count to the devices that `setting` names. Here "auto" is the first device of
 * device_list_rank, and "auto:INDEX" is that index. */
centrik_status device_list_select(const device_list *device_list, const char *setting,
                                  int indices[MAX_DEVICES], int *count, error_state *error_state);

#endif
