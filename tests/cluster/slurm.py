"""A private Slurm of two nodes. Its daemons and jobs have a network and process ids of their own, and end with it."""

import os
import re
import subprocess
from pathlib import Path

from processes import descendants, wait_until

NODE_CPUS = 2

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.sock,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
TmpFS={folder}/tmp-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=26818 CPUs={cpus} RealMemory=4000
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=26819 CPUs={cpus} RealMemory=4000
PartitionName=urgent Nodes=n1,n2 PriorityTier=2 PreemptMode=OFF Default=YES
PartitionName=shared Nodes=n1,n2 PriorityTier=1
"""

DAEMONS = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mkdir state tmp-n1 tmp-n2
mungekey --keyfile=munge.key
munged --force --key-file=munge.key --socket="$PWD/munge.sock" --pid-file=munge.pid --log-file=munge.log \\
    --seed-file=munge.seed
slurmctld -D &
slurmd -D -N n1 &
slurmd -D -N n2 &
wait
"""

MPI_ENVIRONMENT = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",  # both nodes have one host name, so their shared-memory files would collide
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",  # the nodes share this machine's cores
}


class Slurm:
    def __init__(self, folder):
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, cpus=NODE_CPUS))
        outside = {name: value for name, value in os.environ.items() if not re.match("SLURM|SBATCH|SRUN", name)}
        self.environment = outside | MPI_ENVIRONMENT | {"SLURM_CONF": str(folder / "slurm.conf")}
        self.environment["PATH"] += ":/usr/sbin"
        isolated = ["setpriv", "--pdeathsig=KILL", "unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        two_cores = ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
        with (folder / "daemons.log").open("w") as log:
            self.daemons = subprocess.Popen(
                [*two_cores, *isolated, "bash", "-c", DAEMONS], cwd=folder, env=self.environment, stdout=log, stderr=log
            )
        wait_until(lambda: self.daemons.poll() is not None or (folder / "slurmd-n2.pid").exists())
        assert self.daemons.poll() is None, (folder / "daemons.log").read_text()
        wait_until(lambda: self.call("sinfo", "-h", "-p", "shared", "-o", "%D %t") == "2 idle")

    def stop(self):
        self.daemons.kill()
        self.daemons.wait()

    def call(self, *command, folder=None, environment=None):
        inside = ["nsenter", f"--net=/proc/{self.daemons.pid}/ns/net", *map(str, command)]
        environment = self.environment | (environment or {})
        result = subprocess.run(inside, cwd=folder, env=environment, capture_output=True, text=True, timeout=60)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def job(self, number):
        """What Slurm knows of a job, such as its JobState, Restarts and ExitCode."""
        return dict(re.findall(r"(\w+)=(\S*)", self.call("scontrol", "show", "job", number)))

    def is_idle(self):
        return not self.call("squeue", "-h")

    def ranks(self):
        """The running ranks' process ids, by rank."""
        found = {}
        for pid in descendants(self.daemons.pid):
            try:
                names = Path(f"/proc/{pid}/environ").read_bytes()
            except OSError:
                continue
            if rank := re.search(rb"\0PMIX_RANK=(\d+)", names):
                found[int(rank[1])] = pid
        return found
