#include "ops/kcenter/far_rows.h"

#include "base/ordering.h"

static inline bool item_precedes(const void *first, const void *second) {
  return far_row_precedes(*(const far_row *)first, *(const far_row *)second);
}

void far_row_list_truncate(far_row_list *list, int64_t max_count) {
  if (list->count <= max_count) return;
  select_nth_item(list->items, list->count, sizeof *list->items, max_count - 1, item_precedes);
  list->count = max_count;
  list->threshold = list->items[max_count - 1];
}

void convert_device_far_rows(const dataset *dataset, far_row *rows, int64_t count) {
  if (dataset->store->transform.precision != CENTRIK_FLOAT32) return;
  for (int64_t i = 0; i < count; i++) {
    float distance = 0;
    memcpy(&distance, &rows[i].distance, sizeof distance);
    rows[i].distance = distance;
  }
}
