"""Tells Bazel of a remote cache or executor. Credentials travel in files, and nowhere else."""

import math
import shlex
from pathlib import Path
from urllib.parse import urlsplit

from packaging.version import Version

from builder.compile.remote import GRPC_SCHEMES, TLS_SCHEMES, Remote
from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.containers.network import ca_bundle

_BAZELRC_NAME = "remote.bazelrc"
_CERTIFICATES_NAME = "remote.pem"
_CLIENT_CERTIFICATE_NAME = "client.pem"
_CLIENT_KEY_NAME = "client.key"
BAZELRC = f"{WORK}/{_BAZELRC_NAME}"

_SECONDS_PER_CALL = 60
# One gRPC connection carries 100 calls at once. A job holds one while it waits for its worker, and
# the other half is left for transfers.
_JOBS_PER_CONNECTION = 50


def remote_files(remote: Remote, bazel_version: str) -> Files:
    """Return the bazelrc that holds these settings, and the certificates that it may name."""
    flags = [
        f"--remote_timeout={_SECONDS_PER_CALL}",
        "--remote_retries=2",
        *(f"--remote_header={header}" for header in remote.headers),
        *(f"--remote_default_exec_properties={pair}" for pair in remote.properties),
    ]
    files: dict[str, Path | bytes] = {}
    if remote.instance:
        flags.append(f"--remote_instance_name={remote.instance}")
    if remote.cache:
        flags.append(f"--remote_cache={remote.cache}")
    if remote.executor:
        flags += [f"--remote_executor={remote.executor}", "--remote_local_fallback"]
    if Version(bazel_version) >= Version("6.4"):
        # This makes Bazel stop asking a server that keeps failing.
        flags.append("--experimental_circuit_breaker_strategy=failure")
    schemes = [urlsplit(url).scheme for url in (remote.cache, remote.executor) if url]
    if any(scheme in GRPC_SCHEMES for scheme in schemes):
        # Bazel would otherwise upload all of a compile's headers at once. By default, gRPC's
        # own server cancels calls at random once 1,000 wait, and their actions then run here.
        flags.append(f"--remote_max_connections={math.ceil(remote.jobs / _JOBS_PER_CONNECTION)}")
    if any(scheme in TLS_SCHEMES for scheme in schemes):
        flags.append(f"--tls_certificate={WORK}/{_CERTIFICATES_NAME}")
        files[_CERTIFICATES_NAME] = ca_bundle()
    if remote.client:
        flags.append(f"--tls_client_certificate={WORK}/{_CLIENT_CERTIFICATE_NAME}")
        flags.append(f"--tls_client_key={WORK}/{_CLIENT_KEY_NAME}")
        files[_CLIENT_CERTIFICATE_NAME] = remote.client.certificate
        files[_CLIENT_KEY_NAME] = remote.client.key
    lines = "".join(f"build {shlex.quote(flag)}\n" for flag in flags)
    return {_BAZELRC_NAME: lines.encode(), **files}
