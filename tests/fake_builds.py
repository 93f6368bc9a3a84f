"""Finished builds with made-up artifacts, for the tests of what comes after the compile."""

import hashlib

from builder.artifacts.maven import modules_of, repository_files
from builder.artifacts.wheel import wheel_version
from builder.checks import verdict
from builder.compiler import Attempt
from builder.manifest import ArtifactRecord
from builder.memory.budget import Budget
from builder.memory.evidence import Evidence, Sample
from builder.memory.profile import shipped_profile
from builder.records import manifest_for
from builder.units import GIB


def fake_build(order, kinds, _engine, _progress, _built, staged):
    """Stands in for pipeline._build_kinds."""
    plan, artifacts = order.plan, []
    for kind in kinds:
        content = f"{kind} {plan.version} {plan.selection.op_names}".encode() * 200
        name, extras = f"tflite_runtime-{wheel_version(plan)}-py3-none-any.whl", {}
        if kind == "jar":
            name = f"{plan.name}-{plan.version}.jar"
            extras = repository_files(plan, modules_of(plan)["jar"], "jar", content)
        for path, data in {name: content, **extras}.items():
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).write_bytes(data)
        artifacts.append(
            ArtifactRecord(
                kind=kind,
                path=name,
                archs=["linux-aarch64"],
                bytes=len(content),
                sha256=hashlib.sha256(content).hexdigest(),
                checks=[verdict("check", [])],
                inputs=plan.fingerprint(kind),
                companions={n: hashlib.sha256(data).hexdigest() for n, data in extras.items()},
            )
        )
    evidence = Evidence([Sample(1, GIB // 2, GIB, 0, {"server": 1, "compile": 1, "link": 1}, GIB)])
    attempt = Attempt(Budget(shipped_profile("slim"), GIB, 2), evidence, None)
    return manifest_for(plan, "image", [attempt], artifacts)
