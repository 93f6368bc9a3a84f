import pytest

from builder.support.secrets import has_credentials, redacted, without_credentials


@pytest.mark.parametrize("host", ["git.example", "git.example:8443", "[2001:db8::1]"])
@pytest.mark.parametrize("secret", ["token", "me:pass", "me:p%40ss", "me:p@ss", "me:p#s?[s"])
def test_credentials_are_removed_whole(secret, host):
    url = f"https://{secret}@{host}/fork.git"
    assert has_credentials(url)
    assert without_credentials(url) == f"https://{host}/fork.git"
    assert redacted(f"cannot reach '{url}'") == f"cannot reach 'https://***@{host}/fork.git'"


@pytest.mark.parametrize(
    "address",
    ["https://git.example/fork@2", "ssh://git@git.example/fork", "git@git.example:fork", "http ["],
)
def test_an_address_with_no_secret_stays_as_written(address):
    assert without_credentials(address) == address
