"""Holds the server to the document that it serves. SCHEMATHESIS_EXAMPLES and SCHEMATHESIS_PHASES make it try harder."""

import os
import subprocess
import sys
from pathlib import Path

from conftest import ADMIN_TOKEN, serve
from dossier import Dossier

CONFIG = """
# A request can fit its schema and still be refused, as for a blank text or a name of over 256 bytes.
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "400", "403", "404", "409", "410", "413", "422"]

[checks.negative_data_rejection]
expected-statuses = ["400", "403", "404", "405", "409", "413", "422"]

# A card is rightly not found by a request that names another app.
[checks.ensure_resource_availability]
enabled = false
"""


def seed(client: Dossier) -> str:
    """Writes a record of each kind, and gives settings that point the reads at them: random names find nothing."""
    for trace, rows in (("good", [1, 2]), ("bad", ["x"])):
        with client.run(trace, "Add up.") as run, run.step("sum") as step:
            [fact] = step.product(rows)
            step.check("numbers", trace == "good", "not a number")
    run.diagnose()
    client.remember({"text": "Add up in pence.", "tags": {"desk": 3}, "group": "notes"})
    card = client.request("POST", "/golden/cards", kind="pattern", title="Units", when="Adding up", text="Check them.")
    client.request("POST", f"/golden/cards/{card['id']}/approve", hash=card["hash"])
    paths = {
        "^/(evidence/(outline|facts)|runs/)": 'trace = "bad"',
        "^/evidence/refs": f'ref = "{fact}"',
        "^/evidence/bundles/": f'id = "{run.bundle().id}"',
        "^/golden/cards/": f'id = "{card["id"]}"',
    }
    return "".join(
        f'[[operations]]\ninclude-method = "GET"\ninclude-path-regex = "{path}"\nparameters = {{ {known} }}\n'
        for path, known in paths.items()
    )


def test_no_server_error_and_no_mismatch(tmp_path: Path) -> None:
    examples = os.environ.get("SCHEMATHESIS_EXAMPLES", "5")
    phases = os.environ.get("SCHEMATHESIS_PHASES", "examples,fuzzing")
    with serve(tmp_path / "data") as served, Dossier(served.url, ADMIN_TOKEN, scope="default") as client:
        (tmp_path / "schemathesis.toml").write_text(CONFIG + seed(client))
        command = [sys.executable, "-m", "schemathesis.cli", "run", served.url + "/openapi.json", "--no-color"]
        command += ["--header", f"Authorization: Bearer {ADMIN_TOKEN}", "--max-redirects", "0"]
        command += ["--phases", phases, "--max-examples", examples, "--generation-deterministic"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
