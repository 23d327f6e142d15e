/* The outcome of a device's known-answer test, and its entry in the cache directory. */
#ifndef CENTRIK_DEVICE_DISCOVERY_VERDICT_H
#define CENTRIK_DEVICE_DISCOVERY_VERDICT_H

#include "device/discovery/device_list.h"
#include "device/discovery/settings.h"

typedef enum verdict_kind {
  VERDICT_UNKNOWN,
  VERDICT_PASSED,
  VERDICT_FAILED,      /* the device gave a wrong result */
  VERDICT_DRIVER_ERROR /* the test did not complete; this may be transient, and is never stored */
} verdict_kind;

typedef struct verdict {
  verdict_kind kind;
  char reason[160]; /* of a failure or an error */
} verdict;

/* The key of an entry is the device's name, platform and driver version, its tile, and the digests
 * of all kernel sources. As everywhere in the cache, a failure is a miss: VERDICT_UNKNOWN. */
verdict verdict_load(const device_descriptor *descriptor, const settings *settings);
void verdict_store(const device_descriptor *descriptor, const settings *settings,
                   const verdict *verdict);

#endif
