/* The sizes of the half-precision prefilter. Compiled as both C and OpenCL C. */
#ifndef CENTRIK_CL_DISTANCE_HALF_LAYOUT_H
#define CENTRIK_CL_DISTANCE_HALF_LAYOUT_H

enum {
  HALF_STRIP_POINTS = 8,     /* points that are stored together */
  HALF_SEGMENT_COLUMNS = 32, /* columns of each that are contiguous */
  HALF_TILE_POINTS = 64      /* centers that a warp scores at once */
};

#endif
