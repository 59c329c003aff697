import errno
import fcntl
import os

import pytest

from memd import disk


@pytest.mark.parametrize(
    ("refusal", "calls"), [(0, ["full"] * 2), (errno.ENOTSUP, ["full", "plain"] * 2), (errno.EIO, ["full"])]
)
def test_a_write_empties_the_drives_cache_where_the_system_has_a_call_for_it(tmp_path, monkeypatch, refusal, calls):
    made = []

    def full_sync(_, request):
        made.append("full" if request == 51 else request)
        if refusal:
            raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda _: made.append("plain"))
    if refusal == errno.EIO:
        with pytest.raises(OSError, match="note"):
            disk.write_atomically(tmp_path / "note", b"text")
    else:
        disk.write_atomically(tmp_path / "note", b"text")
    assert made == calls and (tmp_path / "note").exists() == (refusal != errno.EIO)
