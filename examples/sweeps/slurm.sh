#!/bin/bash
#SBATCH --ntasks=32 --cpus-per-task=1 --mem-per-cpu=2G --time=04:00:00
# A sweep under Slurm. With Glasswork's environment active: sbatch slurm.sh grid.toml
set -euo pipefail

# A folder that only you can open, and that every node can see. It goes when the job ends.
private=$(mktemp -d "$HOME/.glasswork-sweep.XXXXXXXX")
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$private"' EXIT

# Dask runs any code that it is sent, so each end of a connection must prove that it has this key.
key=$private/key.pem certificate=$private/certificate.pem
(umask 077; openssl req -x509 -newkey rsa:2048 -nodes -days 90 -subj /CN=glasswork-sweep \
    -keyout "$key" -out "$certificate" 2>/dev/null) || { echo "openssl made no key" >&2; exit 1; }
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True DASK_DISTRIBUTED__COMM__TLS__CA_FILE=$certificate
for role in SCHEDULER WORKER CLIENT; do
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__KEY=$key"
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=$certificate"
done

# Workers import from their scratch folder, which Dask would otherwise put in the shared /tmp.
export DASK_TEMPORARY_DIRECTORY=$private DASK_DISTRIBUTED__WORKER__USE_FILE_LOCKING=False
# Dask always starts a web server, which has no password. Keep it on this node, with no pages.
export DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES=[] DASK_DISTRIBUTED__WORKER__HTTP__ROUTES=[]
options=(--protocol tls --no-dashboard --dashboard-address 127.0.0.1:0)

# The scheduler takes any free port, since other jobs may share its node, and writes it to a file.
file=$private/scheduler.json
dask scheduler --host "$(hostname)" --port 0 --scheduler-file "$file" "${options[@]}" &
for _ in $(seq 120); do [ -s "$file" ] && break; sleep 1; done
address=$(python -c 'import json, sys; print(json.load(sys.stdin)["address"])' < "$file")

# Without --host, a worker listens on every interface. Each node must look up its own name.
srun --export=ALL bash -c 'exec dask worker --host "$(hostname)" "$@"' bash \
    "$address" --nworkers 1 --nthreads 1 --death-timeout 60 "${options[@]}" &
glasswork sweep "$@" --scheduler "$address"
