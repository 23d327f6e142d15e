/* The formats that are recognized by their content: .npz, .safetensors, PLY, ARFF, TSPLIB,
 * word2vec text, LIBSVM and Matrix Market. */
#include "tables.h"

centrik_status read_sample(arena *arena, const sample *sample) {
  static const char *const names[] = {"in", "in.npz", "in.safetensors", "in.arff", "in.gz"};
  return read_table(arena, sample, names[get_option_number(sample, "format", 4)]);
}
