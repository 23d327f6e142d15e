/* Limits that both the library and the file readers enforce. */
#ifndef CENTRIK_BASE_ELEMENTS_LIMITS_H
#define CENTRIK_BASE_ELEMENTS_LIMITS_H

#include <stdint.h>

/* The limbs of an exact sum cannot overflow with two terms from each of this many rows. */
#define MAX_ROWS (INT64_C(1) << 34)

#endif
