from importlib.metadata import version


def test_the_version_is_the_package_s(cli):
    done = cli("--version")
    assert (done.returncode, done.stdout) == (0, f"editor-agent {version('editor-agent')}\n")
