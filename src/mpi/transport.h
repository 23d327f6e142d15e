/* A centrik_team whose allreduce runs over an MPI communicator. */
#ifndef CENTRIK_MPI_TRANSPORT_H
#define CENTRIK_MPI_TRANSPORT_H

#include "centrik_mpi.h"

/* The result borrows `communicator`, and owns nothing. Its size is 0 if that is not valid. */
centrik_team make_mpi_transport(MPI_Comm communicator);

#endif
