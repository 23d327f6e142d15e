/* Thresholds that affect only speed, with one set of values for each device class.
 *
 * No result may depend on a field of `tuning`. A constant that affects a search changes results, so
 * it is the same on every device and stays with its algorithm. Costs are in operations, where one
 * operation is one column of one distance. */
#ifndef CENTRIK_OPS_COMMON_TUNING_H
#define CENTRIK_OPS_COMMON_TUNING_H

#include "device/discovery/kernel_variant.h"

typedef struct tuning {
  /* Distance cache */
  double cache_read_operations;        /* cost of reading one entry */
  double cache_write_operations;       /* cost of writing one entry, mostly its page fault */
  int cache_min_rows_for_short_chunks; /* rows per work-group for chunks of 128 rows, */
  int cache_min_rows_for_long_chunks;  /* and of 256 rows */

  /* k-medoids */
  int swap_min_box_medoids;       /* bounding boxes prune rows from this k */
  int swap_min_quantized_medoids; /* the quantized prefilter does from this k, */
  int swap_min_quantized_columns; /* and from this column count */
  int swap_scattered_read_factor; /* cost of a scattered cache read relative to a sequential one */

  /* Seeding */
  int seeding_max_box_columns;       /* bounding boxes prune up to this column count, */
  int seeding_min_box_centers;       /* from this k */
  int seeding_min_quantized_columns; /* candidate masks use quantized rows from this column count,
                                      */
  int seeding_min_quantized_centers; /* and from this k */
  double seeding_max_mask_fraction;  /* masks are used if a step improves a smaller row fraction */

  /* k-center. The two fractions size launches, so they are 1 where a driver limits those. */
  int coverage_max_box_columns;         /* bounding boxes prune up to this column count */
  int coverage_box_center_factor;       /* and from this times 2^column_count centers */
  double coverage_box_center_fraction;  /* of a batch, assumed to reach a row */
  double coverage_updated_row_fraction; /* assumed to be above the update threshold */
  int coverage_min_prefilter_columns;   /* the dot-product prefilter is used from here */
  int coverage_min_prefilter_centers;   /* and from this k */
  int coverage_min_relabel_columns;     /* labels are recomputed from this column count */
  int coverage_min_relabel_centers;     /* and from this k */
  int coverage_stale_batch_centers;     /* their distances cost as much as gathering a row */
  int farthest_max_list_rows;           /* in a list of farthest rows */
  int farthest_max_list_values;         /* of that list; fits a work-group's cache */
  int farthest_negligible_operations;   /* cost less than a few launches */
  int subproblems_per_work_group;       /* in one upload */

  /* k-means assignment */
  int assignment_min_dot_columns; /* for the dot-product and tensor-core prefilters */
  int assignment_min_dot_centers;
  int assignment_min_quantized_centers;  /* for rows that would also fit in registers */
  int assignment_min_conversion_centers; /* to amortize a 16-bit copy of the rows in one pass */
  int assignment_min_group_operations;   /* that row groups could skip for each row */
  int assignment_max_box_columns;        /* with more columns, boxes are loose */
  int assignment_min_box_centers;
  int assignment_min_loose_box_centers;
  double small_iteration_operations; /* up to this, one work-group runs all iterations */
  double spatial_sort_operations;    /* for each row; the host sorts */
  int point_task_values;             /* center values in one task of a launch over centers */
} tuning;

/* Returns the static thresholds of the device class of `variant`. For a decision that all shards
 * and ranks must share, pass the variant of shard 0. */
const tuning *get_tuning(kernel_variant variant);

#endif
