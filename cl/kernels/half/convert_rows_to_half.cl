// Writes the rows, and their norms, for distance/half_prefilter.cl.
#include "distance/half_conversion.cl"

KERNEL convert_rows_to_half(WORK_GROUP_PARAMETERS, global const real4 *origin, real scale,
                            global uint4 *half_rows, global float2 *half_row_norms) {
  DECLARE_WORK_GROUP(work_group);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, rows) {
      convert_panel(work_group, rows, origin, scale, half_rows);
      for (int index = LOCAL_ID; index < rows.count; index += GROUP_SIZE)
        half_row_norms[rows.first + index] = get_converted_norms(work_group, index);
    }
  }
}
