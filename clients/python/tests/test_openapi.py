"""Holds the server to the document that it serves."""

import os
import subprocess
import sys
from pathlib import Path

from conftest import ADMIN_TOKEN, serve

# A request can fit its schema and still be refused, as for a blank text or a name of over 256 bytes.
CONFIG = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "400", "401", "403", "404", "409", "410", "413", "422"]
"""


def test_no_server_error_and_no_mismatch(tmp_path: Path) -> None:
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    examples = os.environ.get("SCHEMATHESIS_EXAMPLES", "5")
    phases = os.environ.get("SCHEMATHESIS_PHASES", "fuzzing")
    with serve(tmp_path / "data") as served:
        command = [sys.executable, "-m", "schemathesis.cli", "run", served.url + "/openapi.json", "--checks", "all"]
        command += ["--header", f"Authorization: Bearer {ADMIN_TOKEN}", "--max-redirects", "0"]
        command += ["--phases", phases, "--max-examples", examples, "--generation-deterministic"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
