#include "cli/report/speedup_advice.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

/* Follows the description of CENTRIK_EFFORT_DEFAULT. */
static bool is_quick(const arguments *arguments, bool has_given_centers) {
  const centrik_options *options = &arguments->options;
  if (options->effort) return options->effort == CENTRIK_EFFORT_QUICK;
  return has_given_centers || options->radius >= 0 || options->sample > 0 || options->algorithm;
}

speedup_advice get_speedup_advice(const arguments *arguments, const char *stage) {
  const centrik_options *options = &arguments->options;
  int init = arguments->init ? centrik_choice_value(CENTRIK_CHOICE_INIT, arguments->init)
                             : (int)options->init;
  bool has_given_centers = init < 0 || arguments->init_rows;
  bool is_seeding = strcmp(stage, "seeding") == 0;
  bool has_radius = options->radius >= 0;
  bool is_greedy = !options->algorithm || options->algorithm == CENTRIK_ALGORITHM_GREEDY;
  const unsigned local_search_commands = FOR_KMEANS | FOR_KMEDOIDS;
  const struct {
    unsigned commands;
    bool is_applicable;
    const char *text;
  } changes[] = {{FOR_CLUSTERING, !is_quick(arguments, has_given_centers), "--effort quick"},
                 {local_search_commands,
                  is_seeding && !has_given_centers && init != CENTRIK_INIT_RANDOM, "--init random"},
                 {local_search_commands, options->sample == 0, "--sample N"},
                 {local_search_commands, options->sample > 0, "a smaller --sample"},
                 {local_search_commands, !is_seeding, "a smaller --max-iter"},
                 {FOR_CLUSTERING, options->restarts > 1 && !has_given_centers, "fewer --restarts"},
                 {FOR_KCENTER,
                  is_greedy && !has_radius && !has_given_centers && init != CENTRIK_INIT_RANDOM &&
                      !arguments->candidates && options->metric < CENTRIK_METRIC_PRECOMPUTED,
                  "--algorithm extreme"},
                 {FOR_CLUSTERING, !has_radius, "a smaller -k"},
                 {FOR_KCENTER, has_radius, "a larger --radius"},
                 {FOR_PREDICT, true, "a model with fewer centers"},
                 {FOR_SCORE, true, "a smaller --sample"}};
  speedup_advice advice = {""};
  for (int i = 0; i < COUNT_OF(changes); i++) {
    if (!(changes[i].commands & arguments->command->bit) || !changes[i].is_applicable) continue;
    size_t length = strlen(advice.text);
    snprintf(advice.text + length, sizeof advice.text - length, "%s%s", length ? ", or " : "",
             changes[i].text);
  }
  return advice;
}
