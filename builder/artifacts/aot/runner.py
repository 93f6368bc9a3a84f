"""The program that proves an AOT library. It uses the library as a user's program would."""

from builder.artifacts.aot.contents import AotContents, header_member, library_member
from builder.artifacts.aot.sources import render
from builder.toolchain.linux_targets import gcc_folder, linux_compiler, on_target
from builder.toolchain.parts.linux import parts_to_run
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.proof.runners import Runner, describe_target, own_folder


def cpp_runner(
    contents: AotContents, members: Members, platform: Platform, engine_arch: str
) -> Runner:
    folder = own_folder()
    source = f"{folder}/runner.cc"
    library = f"{folder}/library.a"
    program = f"{folder}/runner"
    return Runner(
        title=f"C++, {describe_target(platform, engine_arch)}",
        setup=[[*_cpp_compiler(platform), source, library, "-o", program]],
        # The program is linked against the oldest glibc that we support, so it asks for no newer.
        argv=[*on_target(platform, engine_arch, [], glibc=0), program],
        files={
            source: render("runner.cc", classes=contents.outputs).encode(),
            f"{folder}/library.h": members[header_member(contents.name)],
            library: members[library_member(contents.name)],
        },
        parts=parts_to_run(platform, engine_arch),
    )


def _cpp_compiler(platform: Platform) -> list[str]:
    cpp_headers = f"{gcc_folder(platform)}/include/c++"
    return [
        *linux_compiler(platform),
        "--driver-mode=g++",
        "-std=c++11",  # The manual promises that the header needs nothing newer.
        "-static-libstdc++",
        "-nostdinc++",
        f"-isystem{cpp_headers}",
        f"-isystem{cpp_headers}/{platform.linux_machine.conda_triple}",
    ]
