/* Binds each of PoCL's threads to its own core. They sleep between launches, and Linux often wakes
 * two on one core, which doubles the time of a short launch. POCL_AFFINITY does the same, but a
 * library cannot set it safely, and it ignores the affinity mask of the process. */
#ifndef CENTRIK_DEVICE_PINNING_H
#define CENTRIK_DEVICE_PINNING_H

#include "device/device_state.h"

/* Does nothing for other drivers. Only speed depends on it, so it fails only for lack of memory. */
centrik_status pin_driver_threads(device *device);

#endif
