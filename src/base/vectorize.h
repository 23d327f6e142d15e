#ifndef CENTRIK_BASE_VECTORIZE_H
#define CENTRIK_BASE_VECTORIZE_H

#include <stdint.h> /* defines __GLIBC__ */

/* Marks a static function whose loops stream over the input: it is built for AVX2 too, and the
 * loader selects a version. VECTORIZED_WITH_FMA is for one that calls fmaf. */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#define VECTORIZED_WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define VECTORIZED
#define VECTORIZED_WITH_FMA
#endif

#endif
