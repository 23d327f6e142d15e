/* Partial ordering of arrays: partitioning, quickselect and counting sort. */
#ifndef CENTRIK_BASE_ORDERING_H
#define CENTRIK_BASE_ORDERING_H

#include "base/random.h"

#include <stdbool.h>
#include <string.h>

/* The two functions that take this are always inlined, so a constant comparator and item_size
 * compile to code for that type. */
typedef bool precedes_fn(const void *first, const void *second);

#define ORDERING_INLINE static inline __attribute__((always_inline))

enum { MAX_ORDERED_ITEM_BYTES = 16 };

ORDERING_INLINE void swap_items(char *first, char *second, size_t item_size) {
  char saved[MAX_ORDERED_ITEM_BYTES];
  memcpy(saved, first, item_size);
  memmove(first, second, item_size);
  memcpy(second, saved, item_size);
}

/* Moves the items that precede items[pivot_index] in front of it, without branching on the data,
 * and returns the pivot's new index. item_size <= MAX_ORDERED_ITEM_BYTES. */
ORDERING_INLINE int64_t partition_items(void *items, int64_t count, size_t item_size,
                                        int64_t pivot_index, precedes_fn *precedes) {
  char *first = items;
  char *last = first + (size_t)(count - 1) * item_size;
  _Alignas(MAX_ORDERED_ITEM_BYTES) char pivot[MAX_ORDERED_ITEM_BYTES];
  swap_items(first + (size_t)pivot_index * item_size, last, item_size);
  memcpy(pivot, last, item_size);
  size_t split = 0;
  for (char *item = first; item < last; item += item_size) {
    bool is_before = precedes(item, pivot);
    swap_items(item, first + split * item_size, item_size);
    split += is_before;
  }
  swap_items(first + split * item_size, last, item_size);
  return (int64_t)split;
}

/* Quickselect: puts the item that a sort would put at `index` there, with the items that precede
 * it in front. The items must be distinct. */
ORDERING_INLINE void select_nth_item(void *items, int64_t count, size_t item_size, int64_t index,
                                     precedes_fn *precedes) {
  random_stream random = {0};
  for (int64_t first = 0, end = count; end - first > 1;) {
    int64_t pivot_index = (int64_t)(random_next(&random) % (uint64_t)(end - first));
    int64_t split = first + partition_items((char *)items + (size_t)first * item_size, end - first,
                                            item_size, pivot_index, precedes);
    if (split <= index) first = split + 1;
    if (split >= index) end = split;
  }
}

/* The first pass of a stable counting sort. Sets offsets[label], for label in [0, label_count], to
 * the number of items with a lower label. Item i has labels[indices[i]], or labels[i] if indices is
 * NULL; items with a negative label are not counted. The caller then stores each item at
 * offsets[label]++. */
static inline void compute_label_offsets(const int32_t *labels, const int64_t *indices,
                                         int64_t count, int label_count, int64_t *offsets) {
  memset(offsets, 0, (size_t)(label_count + 1) * sizeof *offsets);
  for (int64_t i = 0; i < count; i++) {
    int32_t label = labels[indices ? indices[i] : i];
    if (label >= 0) offsets[label + 1]++;
  }
  for (int label = 0; label < label_count; label++) offsets[label + 1] += offsets[label];
}

#endif
