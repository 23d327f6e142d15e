// Products of 16-bit integers, two in each lane.
//
//   FUSES_PAIRS  1 if the CPU has AVX-512 VNNI, which a runtime may not report to its compiler
#include "common/lanes.cl"

// Adds to each lane of `sum` the dot product of the two 16-bit integers in `a` and in `b`.
INLINE int_v add_pair_products(int_v sum, int_v a, int_v b) {
#if defined(__AVX512BW__) && LANES == 16 && FUSES_PAIRS
  __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
#elif (defined(__AVX512BW__) && LANES == 16) || (defined(__AVX2__) && LANES == 8)
  __asm__("vpmaddwd %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
  return sum + a;
#else
  return sum + (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
#endif
}
