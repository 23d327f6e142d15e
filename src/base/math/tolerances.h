/* Tolerances that the library and the file readers share. */
#ifndef CENTRIK_BASE_MATH_TOLERANCES_H
#define CENTRIK_BASE_MATH_TOLERANCES_H

/* The rounding error of a cost near 1 that was computed in single precision, such as 1 - cosine. */
#define MAX_COST_ROUNDING_ERROR 0x1p-18

#endif
