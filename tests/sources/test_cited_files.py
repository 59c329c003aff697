import os

from memd.sources.cited_files import existing_files, stale_files

WRITTEN = 1_000_000


def test_only_files_of_the_project_that_changed_or_went_are_stale(tmp_path):
    root = tmp_path / "project"
    (root / "src").mkdir(parents=True)
    for name, changed in {"src/same.py": -5, "src/meanwhile.py": 30, ".env": 900, "../outside.py": 900}.items():
        (root / name).touch()
        os.utime(root / name, (WRITTEN + changed, WRITTEN + changed))
    text = (
        "See ./src/same.py, src/meanwhile.py:12, `.env`, src/gone.py and setup.cfg. Node.js serves"
        f" https://example.com/a.html and lib/other.py; not ../outside.py or {tmp_path}/outside.py."
    )
    assert existing_files(text, str(root)) == ("src/same.py", "src/meanwhile.py", ".env")
    stale = stale_files(text, str(root), WRITTEN, ["setup.cfg"])
    assert stale == {".env": "has changed", "src/gone.py": "is gone", "setup.cfg": "is gone"}
    assert stale_files(text, "", WRITTEN, ["setup.cfg"]) == {}
