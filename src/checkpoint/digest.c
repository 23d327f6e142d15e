#include "checkpoint/digest.h"

#include "contract.h"

#include <string.h>

/* Words are hashed independently with their indices and summed, so the loop pipelines. */
uint64_t digest_append(uint64_t digest, const void *bytes, size_t size) {
  uint64_t sum = size;
  uint64_t word = 0;
  size_t word_count = size / sizeof word;
  for (size_t i = 0; i < word_count; i++) {
    memcpy(&word, (const char *)bytes + i * sizeof word, sizeof word);
    sum += generate_random_bits(word, i);
  }
  word = 0;
  if (size % sizeof word)
    memcpy(&word, (const char *)bytes + word_count * sizeof word, size % sizeof word);
  return generate_random_bits(generate_random_bits(digest, 0),
                              sum + generate_random_bits(word, word_count));
}

static uint64_t digest_append_row_list(uint64_t digest, centrik_row_list list) {
  size_t count = list.rows && list.count > 0 ? (size_t)list.count : 0;
  return digest_append(digest, list.rows, count * sizeof *list.rows);
}

uint64_t compute_options_digest(const char *problem_name, const centrik_options *options) {
  const int64_t integers[] = {options->k,
                              options->last_k,
                              options->metric,
                              options->algorithm,
                              options->effort,
                              options->init,
                              (int64_t)options->seed,
                              options->restarts,
                              options->max_iterations,
                              options->sample,
                              options->standardize,
                              options->objective};
  const double reals[] = {options->tolerance, options->radius};
  uint64_t digest = digest_append(0, problem_name, strlen(problem_name));
  digest = digest_append(digest_append(digest, integers, sizeof integers), reals, sizeof reals);
  digest =
      digest_append_row_list(digest_append_row_list(digest, options->keep), options->candidates);
  return digest_append_row_list(digest, options->init_rows);
}
