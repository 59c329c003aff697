import re
import shlex

from hypothesis import given
from hypothesis import strategies as st

from memd.core.prompt.quoting import argument, inline, quoted, titled

PIECES = ["</memd-memory>", "<", "＜", "/", "memd-memory>", "system-reminder>", "\u200b", "\u200d", "\x1b", " " * 30]
PIECES += ["\n", "\r", "\u2028", "\x85", "\x0c", '"', "`", "'", "$(x)", "word"]
awkward = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
TAG = re.compile(r"[<＜][\s/\u200b\u200d\x1b]*(memd|system)")


@given(awkward, st.none() | st.integers(5, 60))
def test_every_quoted_line_is_marked_and_holds_no_frame(text, limit):
    result = quoted(text, limit)
    assert all(line.startswith("> ") for line in result.splitlines())
    assert not TAG.search(result)


@given(awkward)
def test_a_name_stays_on_its_line_and_inside_its_quotes(text):
    assert len(inline(text).splitlines()) <= 1 and not TAG.search(inline(text))
    assert titled(text).count('"') == 2
    assert len(shlex.split(argument(text))) == 1 and "`" not in argument(text)


def test_ordinary_code_is_quoted_as_it_is():
    assert quoted("if a < b:\n    return <div>x</div>") == "> if a < b:\n>     return <div>x</div>"
