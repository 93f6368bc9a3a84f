"""The AOT library: a C++ class per model, with no interpreter."""

import uuid
from collections.abc import Iterator
from pathlib import Path

from builder.aot.sources import header, library_name
from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.audit.aot import FILENAME, Contents, audit_aot, find_contents
from builder.audit.archive import Members
from builder.checks import skipped
from builder.manifest import AotRecord
from builder.models.model import Model
from builder.plan import Plan
from builder.platforms import PLATFORMS, Platform
from builder.proof.runners import Runner, describe_target, gcc_folder, linux_compiler, on_target
from builder.recipe.schema import Aot
from builder.rendering import render
from builder.workspaces.aot import LICENCES, interpreter_to_compare, library_of, program_of


def _pack(plan: Plan, options: Aot, built: Path) -> list[Package]:
    return [_pack_one(plan, options, platform, built) for platform in options.archs]


def _pack_one(plan: Plan, options: Aot, platform: Platform, built: Path) -> Package:
    name = library_name(plan.name)
    contents = Contents(
        name=plan.name,
        version=plan.version,
        platform=platform.name,
        outputs={model.source.cpp_class: list(model.entry.outputs) for model in plan.compiled},
    )
    files = {
        f"include/{name}.h": header(plan.name, plan.compiled, platform),
        f"lib/lib{name}.a": (built / library_of(platform)).read_bytes(),
        f"lib/cmake/{name}/{name}Config.cmake": render("aot/config.cmake", name=name).encode(),
        f"lib/pkgconfig/{name}.pc": render("aot/pkg-config.pc", name=name, plan=plan).encode(),
        f"share/{name}/{FILENAME}": contents.model_dump_json(indent=1).encode() + b"\n",
        **packing.files_in(built / LICENCES, f"share/{name}/licenses/"),
    }
    checks = [model.accuracy for model in plan.compiled if model.accuracy]
    if platform.is_android:
        checks.append(skipped(f"runs on {platform.name}", "AOT libraries are run only on Linux"))
    return Package(
        name=f"{plan.name}-{plan.version}-aot-{platform.name}.tar.gz",
        content=packing.tar_gz_bytes(files),
        platforms=(platform,),
        symbols={},
        checks=checks,
        classes=list(_sizes(plan, options, platform, built)),
    )


def _sizes(plan: Plan, options: Aot, platform: Platform, built: Path) -> Iterator[AotRecord]:
    interpreter, runtime_bytes = interpreter_to_compare(plan, options), None
    if interpreter and interpreter.platform == platform:
        runtime_bytes = (built / interpreter.path).stat().st_size
    converted = {model.name: model.summary.size for model in plan.models}
    for number, model in enumerate(plan.compiled):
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


def _runners(_path: Path, members: Members, engine_arch: str) -> list[Runner]:
    contents = find_contents(members)
    assert contents
    platform, name = PLATFORMS[contents.platform], library_name(contents.name)
    if platform.is_android:
        return []
    folder, cxx = f"runners/{uuid.uuid4().hex[:8]}", f"{gcc_folder(platform)}/include/c++"
    compile_it = [
        *linux_compiler(platform),
        *("--driver-mode=g++", "-std=c++11", "-static-libstdc++", "-nostdinc++", f"-isystem{cxx}"),
        f"-isystem{cxx}/{platform.arch}-conda-linux-gnu",
        *(f"{folder}/runner.cc", f"{folder}/library.a", "-o", f"{folder}/runner"),
    ]
    return [
        Runner(
            title=f"C++, {describe_target(platform, engine_arch)}",
            setup=[compile_it],
            argv=[*on_target(platform, engine_arch, [], glibc=0), f"{folder}/runner"],
            files={
                f"{folder}/runner.cc": render("aot/runner.cc", classes=contents.outputs).encode(),
                f"{folder}/library.h": members[f"include/{name}.h"],
                f"{folder}/library.a": members[f"lib/lib{name}.a"],
            },
        )
    ]


def _models(plan: Plan) -> list[Model]:
    return [model.for_proof() for model in plan.compiled]


AOT = Kind(lambda *_: (), _pack, audit_aot, _runners, models=_models)
