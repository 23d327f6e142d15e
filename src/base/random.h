/* Counter-based random numbers: each depends only on a key and a counter. */
#ifndef CENTRIK_BASE_RANDOM_H
#define CENTRIK_BASE_RANDOM_H

#include "contract.h"

#include <stdbool.h>

typedef struct random_stream {
  uint64_t key;
  uint64_t counter;
} random_stream;

/* Returns an independent stream for each `index`, such as a restart or a row. */
static inline random_stream random_branch(uint64_t key, uint64_t index) {
  return (random_stream){.key = generate_random_bits(key, index)};
}

static inline uint64_t random_next(random_stream *stream) {
  return generate_random_bits(stream->key, stream->counter++);
}

/* Returns a value in [0, 1). */
static inline double bits_to_uniform(uint64_t bits) {
  return (double)(bits >> 11) * 0x1p-53;
}

static inline double random_uniform(random_stream *stream) {
  return bits_to_uniform(random_next(stream));
}

/* One step of selection sampling (Knuth's Algorithm S): returns whether to select the next of
 * remaining_count items, when needed_count more are to be selected. */
static inline bool random_should_select(random_stream *stream, int64_t remaining_count,
                                        int64_t needed_count) {
  return random_uniform(stream) * (double)remaining_count < (double)needed_count;
}

#endif
