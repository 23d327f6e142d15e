#ifndef CENTRIK_DEVICE_MEMORY_BACKING_STORE_H
#define CENTRIK_DEVICE_MEMORY_BACKING_STORE_H

#include "centrik.h"

/* Holds the contents of a non-resident buffer while they are not on the device. */
typedef struct backing_store {
  /* Sets *host to the contents in host memory, which stays valid until `close`. */
  centrik_status (*open)(const struct backing_store *store, size_t bytes, void **host);
  void (*close)(const struct backing_store *store, size_t bytes, void *host);
  void *user;
  int64_t position; /* for the callbacks: a block index or a file offset */
  bool is_read_only;
} backing_store;

#endif
