from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compile.diagnosis import Cause, diagnose
from builder.compile.evidence import Evidence, Sample
from builder.compile.memory_history import MemoryHistory
from builder.compile.recovery import learn
from builder.containers.capacity.admission import require_disk
from builder.containers.capacity.measuring import (
    Capacity,
    MachineResources,
    capacity_of,
    enclosed_machine,
)
from builder.containers.capacity.remedies import enlarge_engine
from builder.containers.engine.client import EngineFacts, MemoryUser
from builder.containers.engine.container import Exit
from builder.guest import cgroup
from builder.planning.memory.budget import Budget, ResourceRequest, memory_needed, size_build
from builder.planning.memory.profile import shipped_profile
from builder.support.errors import SetupError
from builder.support.units import GIB, MIB
from builder.workflows.plan import plan_recipe
from helpers import write_recipe

PROFILE = shipped_profile("slim")
MEMORY = st.integers(memory_needed(PROFILE) // MIB, 64 * 1024).map(lambda size: size * MIB)
CPUS = st.integers(1, 128)


def evidence_of(code, *lines, kills=0, container=0, flagged=False, peaks=None):
    evidence = Evidence(bazel_code=code, exit=Exit(container, flagged))
    peaks = {"server": 0, "compile": 0, "link": 0} | (peaks or {})
    evidence.samples.append(Sample(1.0, 0, GIB, kills, peaks, free_disk=GIB))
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
    profile = learn(failed, evidence_of(1), cause)
    assert profile.heap > PROFILE.heap or memory_needed(profile, failed.jobs) > failed.limit


def test_forcing_too_many_jobs_teaches_nothing_false():
    forced = Budget(PROFILE, 1536 * MIB, jobs=16)
    assert learn(forced, evidence_of(1, kills=3), Cause.COMPILER_KILLED) == PROFILE


def test_plan_says_when_memory_leaves_processors_idle(cli):
    def plan(memory):
        return cli("plan", write_recipe(), "--memory", memory, "--cpus", "16").out

    wanted = memory_needed(PROFILE, 16) // MIB
    assert f"every processor would need {wanted:,} MiB" in plan(f"{wanted - 1}m")
    assert "every processor" not in plan(f"{wanted}m")


def test_later_plans_use_the_peaks_of_earlier_builds(cli):
    recipe = write_recipe()
    history = MemoryHistory(plan_recipe(recipe))
    for peak in (900 * MIB, 100 * MIB):
        history.remember(
            learn(Budget(PROFILE, 8 * GIB, 2), evidence_of(0, peaks={"compile": peak}), None)
        )
    memory = cli("plan", recipe, "--json", "--memory", "4g", "--cpus", "16").json["memory"]
    assert (memory["compile_bytes"], memory["jobs"], memory["figures"]) == (900 * MIB, 3, "learned")

    history.path.write_text("[not what we wrote")
    assert history.profile() == PROFILE


ABRUPT = "Server terminated abruptly (error code: 14, error message: 'Socket closed')"


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        (evidence_of(0, kills=1), None),
        (evidence_of(37, ABRUPT, kills=1), Cause.SERVER_KILLED),
        (evidence_of(34, "ERROR: Failed to query remote execution"), Cause.REMOTE_FAILED),
        (evidence_of(37, ABRUPT), Cause.SERVER_CRASHED),
        (evidence_of(None, container=137), Cause.KILLED_FROM_OUTSIDE),
        (evidence_of(None, container=137, flagged=True), Cause.SERVER_KILLED),
        (evidence_of(1, "ERROR: B: Compiling a.cc failed: (Killed)"), Cause.KILLED_FROM_OUTSIDE),
        (evidence_of(1, "a.cc:1:1: error: out of memory, it says"), Cause.COMPILE_ERROR),
    ],
)
def test_memory_is_blamed_only_on_evidence(evidence, cause):
    assert diagnose(evidence) is cause


def test_our_builds_hold_their_limits_and_others_what_they_use():
    tenants = [MemoryUser(used=1 * GIB, reserved=3 * GIB), MemoryUser(used=2 * GIB, reserved=0)]
    capacity = capacity_of(MachineResources(5 * GIB, None, cpu_quota=2.5), tenants, cpus=16)
    assert (capacity.free, capacity.free_alone, capacity.cpus) == (3 * GIB, 6 * GIB, 3)


def test_the_first_build_needs_disk_for_the_image_too():
    capacity = Capacity(GIB, GIB, 1, free_disk=3 * GIB)
    require_disk(capacity, has_image=True)
    with pytest.raises(SetupError, match="Not enough disk"):
        require_disk(capacity, has_image=False)


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


# As the kernel's Documentation/admin-guide/cgroup-v2.rst and cgroup-v1/memory.rst lay them out.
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
def test_control_groups(tmp_path, files, membership):
    mount = write_tree(tmp_path, files)
    own = cgroup.folders("memory", cgroup.own_path("memory", membership, mount), mount)[0]
    assert cgroup.memory_state(own) == cgroup.MemoryState(2 * GIB, GIB + 4096, 2, 77)
    assert enclosed_machine(64 * GIB, None, "ci/job", mount) == MachineResources(
        GIB - 4096, None, 1.5, 2 * GIB
    )


LINUX = EngineFacts(
    "Docker 28",
    "id",
    "box",
    "Debian",
    "6.1.0",
    "x86_64",
    2 * GIB,
    8,
    "/",
    "2",
    "systemd",
    False,
    True,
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
