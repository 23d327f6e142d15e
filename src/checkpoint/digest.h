/* 64-bit hashes that detect accidental differences between inputs. They are not
 * cryptographic. */
#ifndef CENTRIK_CHECKPOINT_DIGEST_H
#define CENTRIK_CHECKPOINT_DIGEST_H

#include "centrik.h"

/* Returns the digest of `digest` followed by `size` bytes. */
uint64_t digest_append(uint64_t digest, const void *bytes, size_t size);

/* Returns a digest of the options that affect a search, except init_centers and weights. */
uint64_t compute_options_digest(const char *problem_name, const centrik_options *options);

#endif
