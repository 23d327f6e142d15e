#include "cli/report/profiles.h"

#include "cli/report/text.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_LISTED_FEATURES = 3, MAX_NAME_BYTES = 48 };
#define MIN_LISTED_SCORE 0.2

typedef struct scored_feature {
  int64_t index;
  double score;
} scored_feature;

/* Returns NaN or a value below MIN_LISTED_SCORE if the feature does not set the cluster apart. */
static double score_feature(const feature *feature, double cluster_mean) {
  if (!(feature->scale > 0)) return 0;
  double difference = (cluster_mean - feature->mean) / feature->scale;
  return feature->kind == FEATURE_NUMBER || feature->kind == FEATURE_BOOLEAN ? fabs(difference)
                                                                             : difference;
}

/* Writes the best features to `top`, the first of a tie first, and returns their number. */
static int select_top_features(const cluster_profiles *profiles, const double *means,
                               scored_feature top[MAX_LISTED_FEATURES + 1]) {
  int count = 0;
  for (int64_t j = 0; j < profiles->feature_count; j++) {
    double score = score_feature(&profiles->features[j], means[j]);
    if (!(score >= MIN_LISTED_SCORE)) continue;
    int index = count;
    for (; index > 0 && top[index - 1].score < score; index--) top[index] = top[index - 1];
    top[index] = (scored_feature){j, score};
    count += count < MAX_LISTED_FEATURES;
  }
  return count;
}

static void print_feature(const feature *feature, double mean, FILE *stream) {
  char name[MAX_NAME_BYTES];
  copy_sanitized(name, sizeof name, feature->name);
  if (feature->kind == FEATURE_BOOLEAN || feature->kind == FEATURE_CATEGORY) {
    fprintf(stream, "%s %.0f%% (%.0f%%)", name, 100 * mean, 100 * feature->mean);
    return;
  }
  /* Enough digits to show two of the difference. */
  double ratio = fmax(fabs(mean), fabs(feature->mean)) / fabs(mean - feature->mean);
  int digits = (int)fmin(fmax(3, 2 + ceil(log10(ratio))), 17);
  fprintf(stream, "%s %s (%s)", name, format_number(mean, digits).text,
          format_number(feature->mean, digits).text);
}

void print_cluster_profiles(const cluster_profiles *profiles, const char *const *cluster_names,
                            FILE *stream) {
  fprintf(stream, "\nWhat sets each cluster apart: its mean or share (and that of all rows)%s\n",
          profiles->is_sampled ? ", in a sample" : "");
  for (int64_t cluster = 0; cluster < profiles->cluster_count; cluster++) {
    const double *means = profiles->cluster_means + cluster * profiles->feature_count;
    scored_feature top[MAX_LISTED_FEATURES + 1];
    int count = select_top_features(profiles, means, top);
    char name[MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%" PRId64, cluster);
    if (cluster_names) copy_sanitized(name, sizeof name, cluster_names[cluster]);
    fprintf(stream, "%6s: %s", name, count ? "" : "nothing");
    for (int i = 0; i < count; i++) {
      fputs(i ? ", " : "", stream);
      print_feature(&profiles->features[top[i].index], means[top[i].index], stream);
    }
    fputc('\n', stream);
  }
}
