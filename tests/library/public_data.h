/* Published data sets. Each function skips the test where its data is absent. */
#ifndef CENTRIK_TESTS_LIBRARY_PUBLIC_DATA_H
#define CENTRIK_TESTS_LIBRARY_PUBLIC_DATA_H

#include "centrik.h"

/* Reads the numbers in a text file under CENTRIK_DATA_DIR, after skipped_lines, as doubles.
 * Fields that are not numbers are skipped. */
centrik_matrix read_public_table(const char *path, int skipped_lines, int64_t columns);

/* The first training images of Fashion-MNIST (Xiao, Rasul and Vollgraf), as floats, from Debian's
 * dataset-fashion-mnist. */
centrik_matrix read_fashion_mnist(int64_t rows);

#endif
