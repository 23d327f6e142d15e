/* Overlaps the first assignment with the upload: each block is labelled while the next one is
 * transferred. The result is execution.upload_labels, which uploaded_label_method then adopts.
 *
 * The rows' range is not known yet, so this uses canonical distances and keeps no sums. */
#ifndef CENTRIK_OPS_KMEANS_UPLOAD_ASSIGNMENT_H
#define CENTRIK_OPS_KMEANS_UPLOAD_ASSIGNMENT_H

#include "data/dataset/create.h"

/* For a job whose first pass assigns all rows to request->centers. If overlapping is profitable,
 * adds an observer, owned by `arena`, to the request, and has it split the rows into a few blocks.
 */
centrik_status overlap_assignment_with_upload(arena *arena, dataset_request *request);

#endif
