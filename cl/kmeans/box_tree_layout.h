/* The tree of cl/kernels/kmeans/assign_by_box_tree.cl. Compiled as both C and OpenCL C. */
#ifndef CENTRIK_CL_KMEANS_BOX_TREE_LAYOUT_H
#define CENTRIK_CL_KMEANS_BOX_TREE_LAYOUT_H

#include "contract.h"

/* A node of level 0 is a leaf. One of level TREE_LEVELS is a chunk, and has no box. */
enum { TREE_LEAF_ROWS = MAX_LANES, TREE_FANOUT = 4, TREE_LEVELS = 4 };

static inline int get_node_rows(int level) {
  return TREE_LEAF_ROWS << 2 * level;
}

/* Each node of the highest level is stored with its descendants, by level from the leaves up. */
enum { SUBTREE_NODES = 64 + 16 + 4 + 1 };

/* Returns the number of 32-bit words in a node. */
static inline int get_node_words(int column_count) {
  return 3 * column_count + 1;
}

/* Lists of centers: those of the TREE_FANOUT current nodes of each level, then that of a chunk. */
enum { TREE_LIST_COUNT = TREE_LEVELS * TREE_FANOUT + 1 };

/* A work-group's scratch memory has, for each list, an array of ids and one for each column.
 * Returns the number of 32-bit words in each array. */
static inline int64 get_tree_list_stride(int k) {
  return (int64)(k / MAX_LANES + 3) * MAX_LANES;
}

#endif
