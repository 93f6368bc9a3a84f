"""How a build is sized, what a failure is blamed on, and what the engine is found to have."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compile.diagnosis import Cause, diagnose
from builder.compile.evidence import Evidence
from builder.compile.recovery import revised_profile
from builder.containers.capacity.admission import require_disk
from builder.containers.capacity.measuring import (
    Capacity,
    MachineResources,
    capacity_of,
    enclosed_machine,
)
from builder.containers.capacity.remedies import enlarge_engine
from builder.containers.engine.container import ContainerExit
from builder.containers.engine.containers import ContainerMemory
from builder.containers.engine.facts import EngineFacts
from builder.guest import cgroup
from builder.guest.supervise_messages import ProcessPeaks, Sample
from builder.planning.memory.budget import Budget, ResourceRequest, memory_needed, size_build
from builder.planning.memory.profile import shipped_profile
from builder.support.errors import SetupError
from builder.support.units import GIB, MIB
from helpers import write_recipe

PROFILE = shipped_profile("slim")
MEMORY = st.integers(memory_needed(PROFILE) // MIB, 64 * 1024).map(lambda size: size * MIB)
CPUS = st.integers(1, 128)


def evidence_of(
    bazel_code, *lines, kills=0, container_code=0, oom_flag=False, compile_peak=0, free_disk=GIB
):
    peaks = ProcessPeaks(server=0, compile=compile_peak, link=0)
    sample = Sample(1.0, used=0, limit=GIB, oom_kills=kills, peaks=peaks, free_disk=free_disk)
    evidence = Evidence(
        [sample], bazel_code=bazel_code, container_exit=ContainerExit(container_code, oom_flag)
    )
    for line in lines:
        evidence.add_line(line)
    return evidence


@given(MEMORY, CPUS)
def test_a_plan_uses_all_the_cores_that_fit_and_no_more(available, cpus):
    budget = size_build(PROFILE, ResourceRequest(), available=available, cpus=cpus)
    assert sum(budget.parts().values()) == budget.needed <= budget.limit <= available
    assert budget.jobs == cpus or memory_needed(PROFILE, budget.jobs + 1) > available


@given(MEMORY, CPUS, st.sampled_from([cause for cause in Cause if cause.is_memory]))
def test_a_budget_that_failed_is_never_planned_again(limit, cpus, cause):
    failed = size_build(PROFILE, ResourceRequest(limit), available=limit, cpus=cpus)
    profile = revised_profile(failed, evidence_of(1), cause)
    if cause is Cause.HEAP_EXHAUSTED:
        assert profile.heap == 2 * PROFILE.heap
    else:
        assert memory_needed(profile, failed.jobs) > failed.limit


def test_forcing_too_many_jobs_teaches_nothing_false():
    forced = Budget(PROFILE, 1536 * MIB, jobs=16)
    assert revised_profile(forced, evidence_of(1, kills=3), Cause.COMPILER_KILLED) == PROFILE


def test_plan_says_when_memory_leaves_processors_idle(cli):
    def plan(memory):
        return cli("plan", write_recipe(), "--memory", memory, "--cpus", "16").out

    wanted = memory_needed(PROFILE, 16) // MIB
    assert f"every processor would need {wanted:,} MiB" in plan(f"{wanted - 1}m")
    assert "every processor" not in plan(f"{wanted}m")


SERVER_DIED = "Server terminated abruptly (error code: 14, error message: 'Socket closed')"
COMPILER_DIED = "ERROR: B: Compiling a.cc failed: (Killed)"
LINKER_DIED = "ERROR: B: Linking a.so failed: (Killed)"


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        (evidence_of(0, kills=1), None),
        (evidence_of(37, SERVER_DIED, kills=1), Cause.SERVER_KILLED),
        (evidence_of(37, SERVER_DIED), Cause.SERVER_CRASHED),
        (evidence_of(None, container_code=137, oom_flag=True), Cause.SERVER_KILLED),
        (evidence_of(None, container_code=137), Cause.KILLED_FROM_OUTSIDE),
        (evidence_of(1, COMPILER_DIED, kills=1), Cause.COMPILER_KILLED),
        (evidence_of(1, LINKER_DIED, kills=1), Cause.LINKER_KILLED),
        (evidence_of(1, COMPILER_DIED), Cause.KILLED_FROM_OUTSIDE),
        (evidence_of(1, "java.lang.OutOfMemoryError: Java heap space"), Cause.HEAP_EXHAUSTED),
        (evidence_of(1, "a.o: No space left on device"), Cause.DISK_FULL),
        (evidence_of(1, free_disk=MIB), Cause.DISK_FULL),
        (evidence_of(34, "ERROR: Failed to query remote execution"), Cause.REMOTE_FAILED),
        (evidence_of(1, "ERROR: Error downloading [a.zip]"), Cause.DOWNLOAD_FAILED),
        (evidence_of(1, "error: the patch does not apply"), Cause.PATCH_FAILED),
        (evidence_of(1, "a.cc:1:1: error: out of memory, it says"), Cause.COMPILE_ERROR),
    ],
)
def test_memory_is_blamed_only_on_evidence(evidence, cause):
    assert diagnose(evidence) is cause


def test_only_the_first_error_is_kept_and_without_its_command_line():
    evidence = evidence_of(
        1,
        "[1 / 9] Compiling a.cc",
        "ERROR: Compiling a.cc failed: error executing clang -c a.cc",
        "a.cc:1:9: error: no such name",
        "ERROR: Build did NOT complete successfully",
    )
    assert evidence.first_error == ["ERROR: Compiling a.cc failed", "a.cc:1:9: error: no such name"]


def test_actions_are_added_up_over_the_runs_of_bazel():
    evidence = evidence_of(
        0, "INFO: 5 processes: 2 disk cache hit, 3 local.", "INFO: 1 process: 1 local."
    )
    assert evidence.actions == {"disk cache hit": 2, "local": 4}


def test_our_builds_hold_their_limits_and_others_what_they_use():
    ours = ContainerMemory(used=1 * GIB, reserved=3 * GIB)
    someone_elses = ContainerMemory(used=2 * GIB, reserved=0)
    machine = MachineResources(available=5 * GIB, free_disk=None, cpu_quota=2.5)
    assert capacity_of(machine, [ours, someone_elses], cpus=16) == Capacity(
        free=3 * GIB, free_alone=6 * GIB, cpus=3, free_disk=None
    )


def test_the_first_build_needs_disk_for_the_image_too():
    capacity = Capacity(free=GIB, free_alone=GIB, cpus=1, free_disk=3 * GIB)
    require_disk(
        SimpleNamespace(facts=SimpleNamespace(uses_containerd_store=False)),
        capacity,
        has_image=True,
    )
    with pytest.raises(SetupError, match="Not enough disk"):
        require_disk(
            SimpleNamespace(facts=SimpleNamespace(uses_containerd_store=False)),
            capacity,
            has_image=False,
        )


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


# These follow the kernel's Documentation/admin-guide/cgroup-v2.rst and cgroup-v1/memory.rst.
CGROUP_V2 = {
    "cgroup.controllers": "cpu memory\n",
    "ci/memory.max": f"{2 * GIB}\n",
    "ci/memory.events": "low 0\nhigh 0\nmax 91\noom 3\noom_kill 2\noom_group_kill 0\n",
    "ci/memory.stat": f"anon {GIB}\nfile 999\nshmem 4096\nworkingset_refault_file 77\n",
    "ci/cpu.max": "150000 100000\n",
    "ci/job/memory.max": "max\n",
    "ci/job/memory.events": "oom_kill 0\n",
    "ci/job/cpu.max": "max 100000\n",
}
CGROUP_V1 = {
    "memory/ci/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n",
    "memory/ci/memory.stat": f"hierarchical_memory_limit {2 * GIB}\ntotal_rss {GIB}\n"
    "total_shmem 4096\ntotal_cache 999\ntotal_pgmajfault 77\n",
    "memory/memory.stat": "hierarchical_memory_limit 9223372036854771712\n",
    "cpu/ci/cpu.cfs_quota_us": "150000\n",
    "cpu/ci/cpu.cfs_period_us": "100000\n",
    "cpu/cpu.cfs_quota_us": "-1\n",
}


@pytest.mark.parametrize(
    ("files", "membership"),
    [(CGROUP_V2, "0::/ci\n"), (CGROUP_V1, "5:cpu,cpuacct:/x\n4:memory:/ci\n0::/y\n")],
    ids=["v2", "v1"],
)
def test_both_versions_of_control_groups_are_read_alike(tmp_path, files, membership):
    mount = write_tree(tmp_path, files)
    own = cgroup.folders("memory", cgroup.own_path("memory", membership, mount), mount)[0]
    assert cgroup.memory_state(own) == cgroup.MemoryState(
        limit=2 * GIB, used=GIB + 4096, oom_kills=2, refaults=77
    )
    assert enclosed_machine(64 * GIB, None, "ci/job", mount) == MachineResources(
        available=GIB - 4096, free_disk=None, cpu_quota=1.5, enclosing_limit=2 * GIB
    )


LINUX = EngineFacts(
    product="Docker 28",
    id="id",
    hostname="box",
    operating_system="Debian",
    kernel="6.1.0",
    arch="x86_64",
    memory=2 * GIB,
    cpus=8,
    data_folder="/",
    cgroup_version="2",
    cgroup_driver="systemd",
    rootless=False,
    limits_memory=True,
)


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({}, "Free 512 MiB"),
        (
            {"kernel": "5.15-microsoft-standard-WSL2", "operating_system": "Docker Desktop"},
            "[wsl2]\n  memory=4GB",
        ),
        ({"operating_system": "Docker Desktop"}, "Resources > Memory limit to 4 GB"),
        ({"hostname": "colima"}, "colima start --memory 4"),
        ({"product": "Podman 5", "hostname": "localhost.localdomain"}, "machine set --memory 4096"),
    ],
)
def test_each_platform_gets_its_own_remedy(changes, remedy):
    assert remedy in enlarge_engine(replace(LINUX, **changes), needed=GIB, free=GIB // 2)
