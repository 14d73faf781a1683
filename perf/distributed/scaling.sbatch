#!/usr/bin/env bash
#SBATCH --job-name=vicinal-scaling
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --exclusive
#SBATCH --time=01:00:00
#SBATCH --output=scaling-%j.log

# Strong and weak scaling on 1, 2, 4, ... ranks of one node, and then on 1, 2, 4, ... full nodes. Submit it with
# vicinal_scaling on the PATH, and the modules of its build loaded:
#
#   sbatch --nodes=8 --ntasks-per-node=64 PREFIX/share/vicinal/scaling.sbatch [OPTION]...
#
# The options go to vicinal_scaling. Raise --strong-cells and --droplet-cells to suit the number of ranks.
# For GPUs, ask for one task for each, with --gpus-per-node, and add --backend cuda.
# If your MPI needs srun --mpi=pmix, export SLURM_MPI_TYPE=pmix. The results are scaling-JOB.csv and scaling-JOB.svg.
set -euo pipefail

nodes=${SLURM_JOB_NUM_NODES:?submit this script with sbatch}
per_node=${SLURM_NTASKS_PER_NODE:?give sbatch --ntasks-per-node}
threads=${SLURM_CPUS_PER_TASK:-1}

ranks=
for ((count = 1; count < per_node; count *= 2)); do ranks+=$count,; done
for ((count = 1; count < nodes; count *= 2)); do ranks+=$((count * per_node)),; done
ranks+=$((nodes * per_node))

# Without --nodes, srun would spread a small launch over the whole allocation.
launcher="srun --nodes={nodes} --ntasks={ranks} --cpus-per-task=$threads --cpu-bind=cores --kill-on-bad-exit"
exec vicinal_scaling --launcher "$launcher" --ranks "$ranks" \
  --ranks-per-node "$per_node" --threads "$threads" --output "scaling-$SLURM_JOB_ID" "$@"
