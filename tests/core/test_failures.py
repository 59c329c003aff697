import pytest

from memd.core.history.actions import commit_message
from memd.core.history.failures import command_key, error_excerpt, error_signature


def signature(output):
    return error_signature(error_excerpt(output))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "src/a.ts(3,7): error TS2307: Cannot find module 'zod'",
            "lib/b.ts(41,2): error TS2307: Cannot find module 'zod'",
        ),
        ("OSError: no lock at /home/a/x.lock after 31 ms", "OSError: no lock at C:\\work\\y.lock after 7 ms"),
        ("main.go:12:3: undefined: Dock", "pier.go:98:11: undefined: Dock"),
        ("2026-03-01T09:00:11Z fatal: bad object 9fceb02d0a", "2027-11-20T23:59:01Z fatal: bad object a1b2c3d4e5"),
        (
            "Mon Jan 5 error: job 123e4567-e89b-42d3-a456-426614174000 lost",
            "Fri Oct 23 error: job ffffffff-aaaa-4bbb-8ccc-dddddddddddd lost",
        ),
    ],
)
def test_a_signature_ignores_paths_lines_ids_and_times(one, other):
    assert signature(f"Exit code 1\nbuilding…\n{one}") == signature(f"Exit code 2\n{other}\n\n{other}") != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'toml'"),
        ("Error: Cannot find module '@tide/api'", "Error: Cannot find module '@tide/web'"),
        ("a.ts(1,1): error TS2307: x", "a.ts(1,1): error TS2304: x"),
    ],
)
def test_other_errors_have_other_signatures(one, other):
    assert signature(one) != signature(other)


def test_an_excerpt_is_short_telling_and_redacted():
    token = "gh" + "p_" + "aB3dE5gH7jK9" * 3
    frames = '  File "x.py", line 1, in run\n    go()\n' * 5000
    excerpt = error_excerpt(f"Traceback (most recent call last):\n{frames}PermissionError: {token} was revoked\nbye")
    assert excerpt.startswith("PermissionError: ") and excerpt.endswith(" was revoked") and token[4:] not in excerpt
    assert len(error_excerpt("error: " + "word " * 9000)) <= 160


def test_a_command_is_the_same_wherever_it_starts_and_however_it_is_trimmed():
    assert command_key("cd /a/b && make  test 2>&1 | tail -20") == command_key("make test") != command_key("make")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("git add . && git commit -am 'Fix tides' && git push", "Fix tides"),
        ('git -C app commit -m "Say \\"aye\\"" -m "Because."', 'Say "aye"\n\nBecause.'),
        (
            "git commit -m \"$(cat <<'EOF'\nFix tides\n\nWhy.\n\nCo-Authored-By: A <a@b.c>\nEOF\n)\"",
            "Fix tides\n\nWhy.",
        ),
        ("git commit --amend --no-edit; echo -m no", ""),
        ("grep -m 1 'git commit -m x' notes.txt", ""),
    ],
)
def test_a_commits_message_is_read_from_its_command(command, message):
    assert commit_message(command) == message
