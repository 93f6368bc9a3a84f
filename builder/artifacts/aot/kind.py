"""How an AOT library is packed and run."""

from collections.abc import Iterator
from pathlib import Path

from builder.artifacts import packing
from builder.artifacts.aot.audit import FILENAME, Contents, audit_aot, find_contents
from builder.artifacts.aot.bazel_job import (
    LICENCES,
    aot_job,
    interpreter_to_compare,
    library_of,
    program_of,
)
from builder.artifacts.aot.header import header, library_name
from builder.artifacts.aot.options import Aot
from builder.artifacts.kind import Kind, Package
from builder.compile.job import BazelJob
from builder.formats.checks import Check, skipped
from builder.formats.manifest import AotRecord
from builder.models.model import Model
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.archive import Members
from builder.verify.proof.runners import (
    Runner,
    describe_target,
    gcc_folder,
    linux_compiler,
    on_target,
    own_folder,
)

render = template_renderer("builder.artifacts.aot")


class AotKind(Kind[Aot]):
    def own_jobs(self, build: PreparedBuild, options: Aot) -> list[BazelJob]:
        return [aot_job(build, options)]

    def pack(self, build: PreparedBuild, options: Aot, built: Path) -> list[Package]:
        return [_pack_one(build, options, platform, built) for platform in options.archs]

    def models_to_prove(self, build: PreparedBuild) -> list[Model]:
        return [model.for_proof() for model in build.xla_models]

    def recognises(self, members: Members) -> bool:
        return find_contents(members) is not None

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_aot(members)

    def runners(self, path: Path, members: Members, engine_arch: str) -> list[Runner]:
        contents = find_contents(members)
        assert contents
        platform, name = PLATFORMS[contents.platform], library_name(contents.name)
        if platform.is_android:
            return []
        folder, cxx = own_folder(), f"{gcc_folder(platform)}/include/c++"
        compile_it = [
            *linux_compiler(platform),
            *(
                "--driver-mode=g++",
                "-std=c++11",
                "-static-libstdc++",
                "-nostdinc++",
                f"-isystem{cxx}",
            ),
            f"-isystem{cxx}/{platform.arch}-conda-linux-gnu",
            *(f"{folder}/runner.cc", f"{folder}/library.a", "-o", f"{folder}/runner"),
        ]
        return [
            Runner(
                title=f"C++, {describe_target(platform, engine_arch)}",
                setup=[compile_it],
                argv=[*on_target(platform, engine_arch, [], glibc=0), f"{folder}/runner"],
                files={
                    f"{folder}/runner.cc": render("runner.cc", classes=contents.outputs).encode(),
                    f"{folder}/library.h": members[f"include/{name}.h"],
                    f"{folder}/library.a": members[f"lib/lib{name}.a"],
                },
            )
        ]


def _pack_one(build: PreparedBuild, options: Aot, platform: Platform, built: Path) -> Package:
    name = library_name(build.product.name)
    contents = Contents(
        name=build.product.name,
        version=build.product.version,
        platform=platform.name,
        outputs={model.source.cpp_class: list(model.entry.outputs) for model in build.xla_models},
    )
    files = {
        f"include/{name}.h": header(build.product.name, build.xla_models, platform),
        f"lib/lib{name}.a": (built / library_of(platform)).read_bytes(),
        f"lib/cmake/{name}/{name}Config.cmake": render("config.cmake", name=name).encode(),
        f"lib/pkgconfig/{name}.pc": render(
            "pkg-config.pc", name=name, product=build.product
        ).encode(),
        f"share/{name}/{FILENAME}": contents.model_dump_json(indent=1).encode() + b"\n",
        **packing.files_in(built / LICENCES, f"share/{name}/licenses/"),
    }
    checks = [model.accuracy for model in build.xla_models if model.accuracy]
    if platform.is_android:
        checks.append(skipped(f"runs on {platform.name}", "AOT libraries are run only on Linux"))
    return Package(
        name=f"{build.product.file_stem}-aot-{platform.name}.tar.gz",
        content=packing.tar_gz_bytes(files),
        platforms=(platform,),
        is_runnable=not platform.is_android,
        checks=checks,
        classes=list(_sizes(build, options, platform, built)),
    )


def _sizes(
    build: PreparedBuild, options: Aot, platform: Platform, built: Path
) -> Iterator[AotRecord]:
    interpreter, runtime_bytes = interpreter_to_compare(build, options), None
    if interpreter and interpreter.platform == platform:
        runtime_bytes = (built / interpreter.path).stat().st_size
    converted = {model.name: model.summary.size for model in build.runtime.models}
    for number, model in enumerate(build.xla_models):
        yield AotRecord(
            cpp_class=model.source.cpp_class,
            model=model.source.path.name,
            program_bytes=(built / program_of(platform, number)).stat().st_size,
            constants_bytes=model.constants(platform.name).stat().st_size,
            weights_bytes=model.weights_bytes,
            scratch_bytes=model.layouts[platform.name]["memory_bytes"],
            float_scratch_bytes=model.float_memory_bytes,
            tflite_bytes=converted.get(f"{model.source.stem}.tflite"),
            runtime_bytes=runtime_bytes,
        )


KIND = AotKind()
