/* centrik-mpi: the command, with each rank clustering its partition of the rows. */
#include "cli/interrupt.h"
#include "cli/run.h"
#include "mpi/node_partition.h"
#include "mpi/transport.h"

static centrik_status join_world(centrik_context *context) {
  return centrik_mpi_join(context, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  int thread_support = 0;
  interrupt_install_handler();
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  centrik_team transport = make_mpi_transport(MPI_COMM_WORLD);
  if (transport.size == 1) {
    /* A single rank runs as the serial command does, and never calls centrik_mpi_join. */
    rank_resources resources = get_local_resources();
    widen_default_binding(&resources, 1, 0);
  }
  int exit_status = run_command_line(argc, argv, (ranks){transport, join_world});
  MPI_Finalize();
  return exit_status;
}
