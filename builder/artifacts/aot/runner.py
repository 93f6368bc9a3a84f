"""The program that proves an AOT library. It uses the library as a user's program would."""

from builder.artifacts.aot.contents import AotContents, header_member, library_member
from builder.artifacts.aot.sources import render
from builder.toolchain.emulation import targets_to_prove
from builder.toolchain.linux_targets import linux_cpp_compiler, on_target, parts_to_run
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.proof.runners import Runner, own_folder


def cpp_runners(
    contents: AotContents, members: Members, platform: Platform, engine_arch: str
) -> list[Runner]:
    folder = own_folder()
    source = f"{folder}/runner.cc"
    library = f"{folder}/library.a"
    program = f"{folder}/runner"
    # The manual promises that the header needs nothing newer than C++11.
    compile_it = [*linux_cpp_compiler(platform), "-std=c++11", source, library, "-o", program]
    files = {
        source: render("runner.cc", classes=contents.outputs).encode(),
        f"{folder}/library.h": members[header_member(contents.name)],
        library: members[library_member(contents.name)],
    }
    return [
        Runner(
            title=f"C++, {target}",
            setup=[compile_it],
            argv=[*on_target(target), program],
            files=files,
            parts=parts_to_run(target),
        )
        for target in targets_to_prove(platform, engine_arch)
    ]
