/* Data sets of some rows of a parent. Each copies those rows, with the parent's transform, on
 * the shards that hold them. parent->arena owns it. The row indices must be ascending, and must
 * outlive it. */
#ifndef CENTRIK_DATA_DATASET_SUBSET_H
#define CENTRIK_DATA_DATASET_SUBSET_H

#include "data/dataset/dataset.h"

/* Creates an unweighted data set whose rows and sites are rows[count], renumbered from 0. The
 * metric must not be precomputed. */
centrik_status dataset_create_subset(const dataset *parent, const int64_t *rows, int64_t count,
                                     dataset **created);

/* Collective. Like dataset_create_subset, with weights[rows.count], which it borrows. */
centrik_status dataset_create_weighted_subset(const dataset *parent, centrik_row_list rows,
                                              const double *weights, dataset **created);

/* Collective. Like dataset_create_subset, for rows that were sampled by weight: each gets the
 * inverse probability weight that represents the rows that were not sampled. */
centrik_status dataset_create_from_drawn_rows(const dataset *parent, centrik_row_list rows,
                                              dataset **created);

/* Collective. Like dataset_create_from_drawn_rows, under any metric, but the sites and the row
 * store remain the parent's: dataset_fetch_points takes the parent's indices. */
centrik_status dataset_create_sample(const dataset *parent, centrik_row_list rows,
                                     dataset **created);

#endif
