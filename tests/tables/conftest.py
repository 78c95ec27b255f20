import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgres():
    """The URL of a throwaway PostgreSQL server, which listens only on a socket in its folder."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if found is None or os.name != "posix":
        missing = pytest.fail if os.environ.get("TRITRAIN_TEST_POSTGRES") else pytest.skip
        missing("needs PostgreSQL's server programs, initdb and pg_ctl")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(found).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text("s3cr3t@word")
        if user:
            shutil.chown(folder, user)
        run(
            "initdb",
            "-U",
            "ann",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        run("pg_ctl", "-w", "-l", "log", "-o", f"-c listen_addresses= -k {folder} -F", "start")
        try:
            yield f"postgresql://ann:s3cr3t%40word@/postgres?host={folder}"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")
