import pytest

from memd.core.text.obsidian import links_in, tags_in, visible
from memd.core.wikilinks import Linkable, linked_pairs

DATA = "QUJD" * 20


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a %%b%% c", "a  c"),
        ("a\n%%\n# b\n\n```\n%%\nc", "a\n\nc"),
        ("a\n%% never closed\nb", "a\n"),
        ("50%% of it", None),
        ("`%%a%%` and\n```mermaid\n%% b\n%% c\n```", None),
        ("- ```\n  %%time\n  ```\n%%b%%", "- ```\n  %%time\n  ```\n"),
        (f"![dial](data:image/png;base64,{DATA}==) turn", "![dial]() turn"),
        (f'<img src="data:image/gif;base64,{DATA}\n{DATA}\nQQ=="> turn', '<img src=""> turn'),
        (f"[a]: data:image/png;base64,{DATA}\nTurn it", "[a]: \nTurn it"),
        ("![](data:image/svg+xml;utf8,<svg transform='scale(2)'/>) turn", "![]() turn"),
    ],
)
def test_comments_and_image_data_are_hidden(text, shown):
    assert visible(text) == (text if shown is None else shown)


def test_only_a_tag_in_prose_is_a_tag():
    text = """# Glazes #no
#kiln, #glaze/ash. #y1984 #töpfern #陶芸。
See #412, #12-14, C#, `a #code`, https://a.example/#part, [[Cones #six]], #1a2b3c
- list
    - nested #deep

    #include <indented.h>
~~~
#fenced
~~~"""
    assert tags_in(text) == ["kiln", "glaze/ash", "y1984", "töpfern", "陶芸", "deep"]


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[kiln]]", "beside"),
        ("![[Old/Kiln.md]]", "old"),
        ("[[../Old/Kiln#^a1]]", "old"),
        ("| [[Cones#Six\\|label]] |", "six"),
        ("[[Cones#Gone|label]]", "cones"),
        ("[[Pyrometers]]", "cones"),
        ("[[Missing]] `[[Cones]]` ![[Kiln.png]] [[#Own]]", None),
    ],
)
def test_a_wikilink_leads_to_its_note(link, target):
    records = [
        Linkable("old", "Old/Kiln.md", "", (), ()),
        Linkable("beside", "Studio/Kiln.md", "", (), ()),
        Linkable("cones", "A/B/Cones.md", "", ("Pyrometers",), ()),
        Linkable("six", "A/B/Cones.md", "Six", ("Pyrometers",), ()),
        Linkable("from", "Studio/Plan.md", "", (), links_in(link)),
    ]
    assert list(linked_pairs(records)) == ([("from", target)] if target else [])
