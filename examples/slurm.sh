#!/bin/bash
#SBATCH --ntasks=16 --cpus-per-task=1 --mem-per-cpu=2G --time=24:00:00
# Annotate papers on a SLURM cluster:  sbatch slurm.sh OUTPUT FILE...
# Export NEO4J_URI (such as neo4j+s://graph.example.org) and NEO4J_PASSWORD first.
set -euo pipefail
output=$1
shift
export OMP_NUM_THREADS=1
export REEL_DB_CACHE=${REEL_DB_CACHE:-$HOME/reel-db-cache}  # shared, so that the index is built once

# A key for this job alone, in a private folder that every node sees. Dask talks only to those who hold it.
keys=$(mktemp -d "$HOME/.reel-db-keys.XXXXXX")
trap 'rm -rf "$keys"' EXIT
openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=reel-db -keyout "$keys/key" -out "$keys/cert" 2>/dev/null
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True DASK_DISTRIBUTED__COMM__DEFAULT_SCHEME=tls
export DASK_DISTRIBUTED__COMM__TLS__CA_FILE=$keys/cert
for role in SCHEDULER WORKER CLIENT; do
  export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=$keys/cert" "DASK_DISTRIBUTED__COMM__TLS__${role}__KEY=$keys/key"
done

echo '{"text": "A first run builds the index."}' | reel-db annotate - --no-write > /dev/null

address=tls://$(hostname):${DASK_PORT:-8786}
private=(--no-dashboard --dashboard-address 127.0.0.1:0)  # Dask's status pages have no login
dask scheduler --host "$address" "${private[@]}" &
scheduler=$!
# No nanny: SLURM watches the memory, and a nanny's short connections can break the scheduler's other TLS ones.
srun dask worker "$address" --nthreads 1 --no-nanny "${private[@]}" &
workers=$!
# The scheduler holds nothing that needs saving, so it is killed once the workers have left.
trap 'set +e; kill "$workers"; wait "$workers"; kill -KILL "$scheduler"; rm -rf "$keys"' EXIT
reel-db annotate "$@" --cluster "$address" -o "$output"
