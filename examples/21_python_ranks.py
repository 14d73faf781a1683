"""The Lennard-Jones melt of 19_c_ranks.c, from NumPy. Run it as `mpirun -n 4 python3 -m mpi4py 21_python_ranks.py`."""

import numpy as np
import vicinal
import vicinal.distributed as vd
from mpi4py import MPI

comm = MPI.COMM_WORLD
side, spacing, dt = 8, 1.1, 0.005

# The atoms may begin on any rank.
ids = np.arange(comm.rank, side**3, comm.size)
positions = spacing * (ids[:, None] // side ** np.arange(3) % side)
velocities = (ids[:, None] * np.arange(3, 6) * 37 % 101 - 50) / 30

domains = vd.regular_decomposition(comm, cell=spacing * side)
atoms = vd.RankPoints(comm, positions, ids, velocities=velocities)
verlet = vd.VerletList(comm, cutoff=2.5, skin=0.3, half=True, only_migrates=["velocities"])

for _ in range(100):
    verlet.update(domains, atoms)  # May migrate the atoms.
    pairs = verlet.trim(quantities=["vectors", "distances"])
    s6 = pairs.distances**-6
    push = (24 * s6 * (2 * s6 - 1) / pairs.distances**2)[:, None] * pairs.vectors
    forces = vicinal.scatter_sum(push, pairs.j, atoms.count) - vicinal.scatter_sum(push, pairs.i, atoms.count)
    verlet.reverse(forces)  # Each owner adds the forces on its ghosts.
    atoms["velocities"] += dt * forces[: len(atoms)]
    atoms["positions"] += dt * atoms["velocities"]

energy = comm.allreduce(np.sum(4 * s6 * (s6 - 1)))
if comm.rank == 0:
    print(f"potential energy {energy / side**3:.4f} an atom")
