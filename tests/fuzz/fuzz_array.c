/* Binary arrays. Under gzip, a header cannot be checked against the file's size. */
#include "tables.h"

centrik_status read_sample(arena *arena, const sample *sample) {
  static const char *const names[] = {"in.npy",      "in.fvecs",   "in.fbin",     "in.npy.gz",
                                      "in.fvecs.gz", "in.fbin.gz", "in.bvecs",    "in.ivecs",
                                      "in.u8bin",    "in.i8bin",   "in.bvecs.gz", "in.u8bin.gz"};
  return read_table(arena, sample, names[get_option_number(sample, "format", 11)]);
}
