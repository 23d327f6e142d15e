/* Lists the rows of positive weight whose distance reaches a threshold. */
#ifndef CENTRIK_OPS_KCENTER_FAR_ROW_FINDER_H
#define CENTRIK_OPS_KCENTER_FAR_ROW_FINDER_H

#include "ops/kcenter/far_rows.h"

typedef struct far_row_finder far_row_finder;

/* Describes rows that are in cell order (ops/common/cells.h). All zero for rows in input order. */
typedef struct cell_order {
  const row_array *original_rows;
  const row_array *radii; /* the maximum distance in each cell */
  int cell_rows;
} cell_order;

/* Creates, in the data set's arena, a finder that returns at most max_count rows a call. It reads
 * `distances` and order.radii again in every call. */
centrik_status far_row_finder_create(const dataset *dataset, const row_array *distances,
                                     cell_order order, int max_count, far_row_finder **created);

/* Lists the rows that reach `threshold`. If they exceed max_count, list->threshold is raised until
 * they do not. *found_count is the number of rows read from the devices: list->count, or more if
 * the threshold was raised. The finder owns the items, which are valid until the next call. */
centrik_status far_row_finder_list(far_row_finder *finder, far_row threshold, far_row_list *list,
                                   int64_t *found_count);

#endif
