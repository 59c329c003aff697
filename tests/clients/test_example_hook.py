import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOOK = ROOT / "examples/hook.py"


def test_it_prints_what_auto_recall_gives_or_the_error(memd):
    memd.remember("We use Redis for the session cache.")

    def hook(session, prompt):
        return memd.run(sys.executable, HOOK, memd.socket, session, memd.path, prompt)

    related = hook("s1", "Do we use Redis for the session cache?")
    assert (related.returncode, related.stderr) == (0, "")
    assert "We use Redis for the session cache." in related.stdout
    assert hook("s2", "Write a limerick about a giraffe.").stdout.strip() == ""

    refused = hook("", "anything")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("invalid_params: ")


def test_the_docs_show_it_whole_and_it_has_ten_lines():
    script = HOOK.read_text()
    assert f"```python\n{script}```" in (ROOT / "docs/editors.md").read_text()
    assert len([line for line in script.splitlines() if line]) == 10
