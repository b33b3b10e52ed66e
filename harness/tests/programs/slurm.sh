#!/bin/bash
# `slurm.sh FOLDER COMMAND...` runs a command beside a one-node Slurm that keeps its files in FOLDER.
# It must be started as root, in a network namespace of its own.
set -eu
home=$1
shift
node=$(hostname -s)
export SLURM_CONF=$home/slurm.conf

ip link set lo up
# Slurm cannot look up addresses while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo
mkdir "$home"/{state,spool}
(umask 077 && head -c 128 /dev/urandom > "$home/key")
printf '%s\n' > "$SLURM_CONF" \
    ClusterName=judge SlurmUser=root "SlurmctldHost=$node(127.0.0.1)" \
    "NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000" "PartitionName=all Nodes=ALL Default=YES State=UP" \
    AuthType=auth/munge "AuthInfo=socket=$home/munge" CommunicationParameters=NoInAddrAny,NoCtldInAddrAny \
    "StateSaveLocation=$home/state" "SlurmdSpoolDir=$home/spool" \
    "SlurmctldPidFile=$home/controller.pid" "SlurmdPidFile=$home/node.pid" \
    ProctrackType=proctrack/linuxproc TaskPlugin=task/none JobAcctGatherType=jobacct_gather/none MpiDefault=none \
    SelectType=select/cons_tres SelectTypeParameters=CR_CPU SchedulerParameters=batch_sched_delay=0 \
    SlurmdParameters=config_overrides

daemons=()
trap 'scancel --user root || true; kill "${daemons[@]}"; wait' EXIT
start() {
    "$@" >> "$home/log" 2>&1 &
    daemons+=($!)
}
await() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    cat "$home/log" >&2
    return 1
}
is_idle() { [ "$(sinfo -h -o %T 2> /dev/null)" = idle ]; }

start munged -F -f --socket "$home/munge" --key-file "$home/key" \
    --pid-file "$home/munge.pid" --log-file "$home/munge.log" --seed-file "$home/seed"
await test -S "$home/munge"
start slurmctld -D
start slurmd -D
await is_idle
"$@"
