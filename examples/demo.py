"""`make demo`: the real daemon on a copy of the example brain, in a scratch folder that is removed afterwards."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(sys.executable).parent


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="memd-demo-") as scratch:
        project = Path(scratch, "shop")
        project.mkdir()
        shutil.copytree(Path(__file__).with_name("brain"), Path(scratch, "brain"))
        for name in [name for name in os.environ if name.startswith(("MEMD_", "AUTO_RECALL_"))]:
            del os.environ[name]
        os.environ.update(MEMD_HOME=f"{scratch}/memd", BRAIN_DIR=f"{scratch}/brain", MEMD_MODEL_RERANKER="none")
        os.chdir(project)
        try:
            print("Starting the daemon. The first time, it downloads a 23 MB model.")
            memd("settle")
            memd("recall", "which message broker runs our background jobs?", "--limit", "2")
            for prompt in ("add an index on products without locking the table", "explain Python decorators"):
                print(f"\nAn agent's hook, for the prompt {prompt!r}:\n{hook(prompt, project) or '(nothing)'}")
        finally:
            subprocess.run([PROGRAMS / "memd", "stop"], stdout=subprocess.DEVNULL, check=False)


def memd(*arguments: str) -> None:
    print(f"\n$ {shlex.join(['memd', *arguments])}", flush=True)
    subprocess.run([PROGRAMS / "memd", *arguments], check=True)


def hook(prompt: str, project: Path) -> str:
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "demo", "cwd": str(project), "prompt": prompt}
    answer = subprocess.check_output([PROGRAMS / "memd-hook", "claude-code"], input=json.dumps(payload), text=True)
    return str(json.loads(answer)["hookSpecificOutput"]["additionalContext"]) if answer else ""


if __name__ == "__main__":
    main()
