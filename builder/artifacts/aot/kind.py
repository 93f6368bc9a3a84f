"""How an AOT library is built, packed, audited and run."""

from pathlib import Path

from builder.artifacts.aot.audit import audit_aot
from builder.artifacts.aot.bazel_job import aot_job
from builder.artifacts.aot.contents import find_contents
from builder.artifacts.aot.options import Aot
from builder.artifacts.aot.package import pack_aot
from builder.artifacts.aot.runner import cpp_runners
from builder.artifacts.kind import Kind, PackedArtifact
from builder.compile.job import BazelJob
from builder.formats.checks import Check
from builder.models.model import Model
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members
from builder.verify.proof.runners import ProofSite, Runner


class AotKind(Kind[Aot]):
    def own_jobs(self, build: PreparedBuild, options: Aot) -> list[BazelJob]:
        return [aot_job(build, options)]

    def pack(self, build: PreparedBuild, options: Aot, built: Path) -> list[PackedArtifact]:
        return [pack_aot(build, options, platform, built) for platform in options.archs]

    def models_to_prove(self, build: PreparedBuild) -> list[Model]:
        return [model.for_proof() for model in build.xla_models]

    def recognises(self, members: Members) -> bool:
        return find_contents(members) is not None

    def audit(self, filename: str, members: Members) -> list[Check]:
        contents = find_contents(members)
        assert contents
        return audit_aot(contents, members)

    def runners(self, path: Path, members: Members, site: ProofSite) -> list[Runner]:
        contents = find_contents(members)
        assert contents
        platform = PLATFORMS[contents.platform]
        if platform.is_android:
            return []
        return cpp_runners(contents, members, platform, site.engine_arch)


KIND = AotKind()
