/* Setting a kernel's arguments, and launching it. program.h builds kernels. */
#ifndef CENTRIK_DEVICE_PROGRAM_KERNEL_H
#define CENTRIK_DEVICE_PROGRAM_KERNEL_H

#include "device/device_state.h"

/* Copies `size` bytes to the kernel's parameter `index`. */
centrik_status kernel_set_value(kernel *kernel, int index, const void *value, size_t size);

/* A NULL buffer gives the kernel a null pointer. */
centrik_status kernel_set_buffer(kernel *kernel, int index, const buffer *buffer);

/* Fails unless the kernel's parameter `index` has this name, and the type scalar_type, or a pointer
 * type if that is NULL. With a NULL name, fails unless the kernel has `index` parameters. Does
 * nothing unless device.validates_arguments is set. */
centrik_status kernel_validate_parameter(const kernel *kernel, int index, const char *name,
                                         const char *scalar_type);

/* Queues a launch of work_group_count groups, each of group_size work-items. If it fails later, the
 * next wait reports that. */
centrik_status kernel_launch(kernel *kernel, int work_group_count, int group_size);

/* Returns whether this build has been launched. Drivers finish compiling in the first launch. */
bool kernel_has_run(const kernel *kernel);

#endif
