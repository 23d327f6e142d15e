#ifndef CENTRIK_OPS_COMMON_LABEL_ORDER_H
#define CENTRIK_OPS_COMMON_LABEL_ORDER_H

#include "data/exec/arrays.h"

/* Fills the int32 array `order` with the row indices of each block, sorted by label and then by
 * index. Every label must be in [0, k). */
centrik_status order_by_label(const row_array *labels, int k, row_array *order);

#endif
