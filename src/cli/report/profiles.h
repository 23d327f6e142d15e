/* Explains each cluster by the few features that most set it apart from all rows. */
#ifndef CENTRIK_CLI_REPORT_PROFILES_H
#define CENTRIK_CLI_REPORT_PROFILES_H

#include "base/arena.h"

#include <stdio.h>

typedef enum feature_kind {
  FEATURE_NUMBER,   /* shown as a mean, above or below that of all rows */
  FEATURE_BOOLEAN,  /* the same, as a percentage */
  FEATURE_CATEGORY, /* a percentage, shown only where it is above that of all rows */
  FEATURE_TERM      /* a mean, shown only where it is above that of all rows */
} feature_kind;

/* A column, one category of a column, or a term, with its statistics over all rows. */
typedef struct feature {
  const char *name;
  feature_kind kind;
  double mean;
  /* The unit in which a cluster's difference from `mean` is ranked, such as the standard deviation.
   * A difference under a fifth of it is not shown, nor is a feature whose scale is 0. */
  double scale;
} feature;

typedef struct cluster_profiles {
  int64_t cluster_count, feature_count;
  const feature *features;
  const double *cluster_means; /* cluster_count x feature_count; NaN where a cluster has no value */
  bool is_sampled;             /* the statistics are estimates */
} cluster_profiles;

/* Prints a line for each cluster, under its name in cluster_names, or its index if that is NULL. */
void print_cluster_profiles(const cluster_profiles *profiles, const char *const *cluster_names,
                            FILE *stream);

#endif
