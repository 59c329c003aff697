"""Entity extraction: the people, projects, tools, files and symbols that a text names."""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from memd.core.facts.authored_text import without_code_blocks
from memd.core.facts.gazetteer import CATEGORIES, CATEGORY_PATTERN, TOOLS, Tool
from memd.core.facts.person_names import FIRST_NAMES, NOT_NAMES, is_introduced
from memd.core.model import EDITED
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.formatting import name_key
from memd.core.text.terms import STOP_WORDS, terms

MOST_ENTITIES = 24
_READ = 4000  # characters, after code blocks are dropped
_LONGEST_NAME = 80
_AROUND = 32  # characters on either side of a word that may show what it is

_TOKEN = re.compile(r"https?://[^\s<>\"'`)]+|[@.]?\w(?:[\w./\\@+#-]*[\w+#])?")
_OPENS_A_NAME = frozenset(spelling.partition(" ")[0] for spelling in TOOLS if " " in spelling)
_KNOWN_WORDS = frozenset(TOOLS) | _OPENS_A_NAME | FIRST_NAMES
_NEXT_WORDS = re.compile(r"( \w+)( \w+)?")
_VERSION = re.compile(r"[@-]?v?\d[\d.]*$")
_REPOSITORY = re.compile(r"(?:https?://)?(?:www\.)?git(?:hub|lab)\.com/[\w.-]+/([\w.-]+)")
_EXTENSIONS = frozenset(
    """py pyi pyx ipynb js jsx mjs cjs ts tsx vue svelte go rs java kt scala rb php c h cc cpp hpp cs swift lua ex exs
    hs ml dart zig sh ps1 sql html css scss md mdx rst txt json jsonl yaml yml toml ini cfg conf xml csv lock proto tf
    gradle prisma graphql patch log pdf png svg""".split()  # noqa: SIM905
)
_BARE_FILES = frozenset(
    """Makefile Dockerfile Justfile Gemfile Procfile Jenkinsfile README CHANGELOG go.mod .env .gitignore .bashrc .zshrc
    .editorconfig .dockerignore .npmrc""".split()  # noqa: SIM905
)
_IN_EVERY_FOLDER = re.compile(r"(?:__init__|__main__|index|mod|page|route|layout)\.\w+")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_SHAPED_LIKE_CODE = re.compile(r"[A-Za-z\d]_+[A-Za-z\d]|[a-z]{2}[A-Z]|[A-Z]{2}[a-z]{3}|^_+[a-z]")

_BRANDS = "TikTok YouTube LinkedIn WhatsApp PlayStation OpenAI ChatGPT DevOps NoSQL WiFi"
_NO_SYMBOLS = frozenset(
    [*keyword.kwlist, *filter(str.islower, dir(builtins)), "true", "false", "null", *_BRANDS.split()]
)

_ADOPTING = re.compile(
    r"\b(?:(?:we|i|['’]ll|['’]ve|let['’]s) used?|(?:switch|migrat)\w* (?:from|(?:from [\w.-]+ )?to)) `?$"
)
_CHOOSING = re.compile(
    r"\b(?:us(?:e|es|ed|ing)|prefers?|chose|picked|install(?:ed)?|adopted|(?:written|rewrit\w+|coded?) in"
    r"|(?:switch|migrat|port)\w* (?:to|from)|(?:go|going|went|stick|built) with|instead of) $|^ran: $"
)
_AS_A_TOOL = re.compile(
    rf" (?:v?\d+\.\d|(?:{CATEGORY_PATTERN}|app|code|project|service|server|backend|frontend|module|crate|component"
    r"|hook|developer|binary|version|test)s?\b)"
)
_AS_A_SUBJECT = re.compile(r" (?:is|was|has|and|or|vs|for|as)\b")
_LISTED = re.compile(r"(?:,|\b(?:and|or|not|over|than|to|with)) $")
_KIND_AFTER = re.compile(rf"`? (?:(?:as|is|for) (?:our|my|the|a|an) (?:\w+ )??)?({CATEGORY_PATTERN})\b")
_KIND_BEFORE = re.compile(rf"\b(?:(?:our|my) ({CATEGORY_PATTERN}) is|({CATEGORY_PATTERN}) (?:called|named)) `?$")
_PROJECT_AFTER = re.compile(r"`? (?:project|repo|repository|codebase|monorepo|service|app)\b")
_PROJECT_BEFORE = re.compile(
    r"\b(?:project|repo|repository|codebase|(?:app|service)(?= \w))(?: called| named|:| [—–])? `?$"
)
_DETERMINER = re.compile(r"\b(?:the|our|my) `?$", re.IGNORECASE)
_NAMED_PROJECT = re.compile(r"\b(?:the|our|my) ([a-z]{3,30}) (?:project|repo|repository|codebase)\b")
_DESCRIBING = frozenset(
    """whole entire same current previous latest recent upcoming personal side main original existing upstream git
    local remote open-source long-term third-party real-time front-end back-end full-stack built-in cool school art
    community final second third sample demo api web""".split()  # noqa: SIM905
)


class Entity(NamedTuple):
    """Something that a text names. A file goes without its folders, so that a path and a bare mention meet."""

    name: str
    type: Literal["person", "project", "tool", "file", "symbol"]
    category: str = ""

    @property
    def key(self) -> str:
        key = name_key(_file_name(self.name) if self.type == "file" else self.name)
        return TOOLS[key].name.casefold() if self.type == "tool" and key in TOOLS else key


def entities_in(text: str) -> list[Entity]:
    """The entities of a text, each once, in order of appearance, and at most `MOST_ENTITIES`."""
    if text.startswith(EDITED) and "\n" not in text:
        name = _file_name(text[len(EDITED) :].strip())
        return [Entity(name, "file")] if 0 < len(name) <= _LONGEST_NAME else []
    mentioned = _mentions(without_code_blocks(text)[:_READ])
    return each_once((entity for entity in mentioned if len(entity.name) <= _LONGEST_NAME), MOST_ENTITIES)


def each_once(entities: Iterable[Entity], most: int | None = None) -> list[Entity]:
    """The entities without repeats. A later mention wins only if it is the first to give a category."""
    found: dict[str, Entity] = {}
    for entity in entities:
        key = entity.key
        if key not in found or (entity.category and not found[key].category):
            found[key] = entity
        if len(found) == most:
            break
    return list(found.values())


def _mentions(text: str) -> Iterator[Entity]:
    taken = 0
    tool_end = -_AROUND
    for token in _TOKEN.finditer(text):
        word = token[0]
        if (
            word.isalpha()
            and word.islower()
            and word not in _KNOWN_WORDS
            and not text.startswith(("`", "("), token.end())
        ):
            continue
        start, end = token.span()
        lowered = word.lower()
        if start < taken or lowered in STOP_WORDS:
            continue
        if lowered in _OPENS_A_NAME and (more := _NEXT_WORDS.match(text, end)):
            for longer in (more.end(), more.end(1)):
                if text[start:longer].lower() in TOOLS:
                    word, end = text[start:longer], longer
                    break
        before, after = text[max(0, start - _AROUND) : start], text[end : end + _AROUND]
        for entity in _read(word, before, after, beside_a_tool=start - tool_end < _AROUND):
            taken = start + max(len(word), len(entity.name) if entity.type == "person" else 0)
            tool_end = end if entity.type == "tool" else tool_end
            yield entity
    if "proj" in text or "repo" in text or "codebase" in text:
        yield from (Entity(name, "project") for name in _NAMED_PROJECT.findall(text) if _is_distinctive(name))


def _read(word: str, before: str, after: str, beside_a_tool: bool) -> list[Entity]:
    lowered = word.lower()
    if tool := TOOLS.get(lowered) or (word[-1].isdigit() and TOOLS.get(_VERSION.sub("", lowered[:_LONGEST_NAME]))):
        if not tool.also_a_word or _means_the_tool(tool, word, before, after, beside_a_tool):
            return [Entity(tool.name, "tool", tool.category)]
        return [Entity(word, "person")] if word.istitle() and len(word) > 2 and is_introduced(before, after) else []
    if not word.isalnum():
        if repository := _REPOSITORY.match(word):
            return [Entity(repository[1].rstrip(".").removesuffix(".git"), "project")]
        if "://" in word or "@" in word[1:]:
            return []
        if word[0] == "@":
            is_handle = word[1:].isalpha() and (lowered[1:] in FIRST_NAMES or is_introduced(before, after))
            return [Entity(word[1:].capitalize(), "person")] if is_handle else []
    name = _file_name(word)
    stem, _, extension = name.rpartition(".")
    if name in _BARE_FILES or (stem and extension in _EXTENSIONS and not after.startswith("(")):
        return [Entity(name, "file")]
    if "/" in word:
        tools = [TOOLS.get(part) for part in lowered.split("/")]
        return [Entity(tool.name, "tool", tool.category) for tool in tools if tool] if all(tools) else []
    entity = _named(word, before, after) if 2 < len(word) <= _LONGEST_NAME else None
    return [entity] if entity else []


def _means_the_tool(tool: Tool, word: str, before: str, after: str, beside_a_tool: bool) -> bool:
    if len(word) == 1:  # far more often a variable
        return word.isupper() and bool(_CHOOSING.search(before.lower()) or (beside_a_tool and _LISTED.search(before)))
    if _CHOOSING.search(before.lower()) or (before.endswith("`") and after.startswith("`")):
        return word[0].isupper() or tool.name.lower() not in ("rest", "node", "lambda", "cursor", "linear", "make")
    if word.islower() and not tool.name.islower():
        return beside_a_tool and bool(_LISTED.search(before)) and after[:1] in ("", ",", ".") and word != "go"
    if _AS_A_TOOL.match(after) and not (_opens_a_sentence(before) and word in ("Make", "Go", "Render")):
        return True
    if _opens_a_sentence(before):
        return tool.category in ("language", "framework") and word != "Go" and bool(_AS_A_SUBJECT.match(after))
    is_usually_the_tool = tool.name in ("Go", "Rust", "React", "Rails", "Flask", "Angular", "Tailwind", "REST", "uv")
    return beside_a_tool or (is_usually_the_tool and word == tool.name and not before.split()[-1].istitle())


def _named(word: str, before: str, after: str) -> Entity | None:
    """A word that is in no list, by its shape and the words around it."""
    lowered = word.lower()
    if lowered in FIRST_NAMES:
        return Entity(_whole_name(word, after), "person")
    quoted = before.endswith("`") and after.startswith(("`", "("))
    capitalised = word[0].isupper() and not word.isupper()
    if (capitalised or quoted or "-" in word) and lowered not in NOT_NAMES and lowered not in CATEGORIES:
        kind = _KIND_AFTER.match(after)
        if kind and not (_DETERMINER.search(before) or kind[0].lstrip("`").startswith((" as ", " is "))):
            kind = kind if _CHOOSING.search(before.lower()) else None
        if (kind := kind or _KIND_BEFORE.search(before.lower())) and (capitalised or quoted) and _is_distinctive(word):
            return Entity(word, "tool", CATEGORIES[kind[kind.lastindex or 1]])
        is_project = _PROJECT_BEFORE.search(before.lower()) or (
            _PROJECT_AFTER.match(after) and not _opens_a_sentence(before)
        )
        if is_project and _is_distinctive(word):
            return Entity(word, "project")
        if word.istitle() and word.isalpha() and is_introduced(before, after) and _is_distinctive(word):
            return Entity(_whole_name(word, after), "person")
        if capitalised and word.isalnum() and _ADOPTING.search(before.lower()) and _is_distinctive(word):
            return Entity(word, "tool")
    if _IDENTIFIER.fullmatch(word) and word not in _NO_SYMBOLS:
        called = after.startswith("()") or (after.startswith("(") and "." in word)
        if _SHAPED_LIKE_CODE.search(word) or called or (quoted and _is_distinctive(word)):
            return Entity(word.removeprefix("self."), "symbol")
    return None


def _whole_name(first: str, after: str) -> str:
    following = _NEXT_WORDS.match(after)
    last = following[1][1:] if following and first.istitle() else ""
    is_surname = len(last) > 1 and last.istitle() and last.isalpha()
    if is_surname and not any(last.lower() in words for words in (STOP_WORDS, NOT_NAMES, TOOLS)):
        return f"{first} {last}"
    return first.capitalize()


def _is_distinctive(word: str) -> bool:
    return word.lower() not in _DESCRIBING and word.lower() not in TOOLS and not COMMON_TERMS.issuperset(terms(word))


def _opens_a_sentence(before: str) -> bool:
    return before.rstrip(" *_\"'(")[-1:] in ("", ".", "!", "?", "\n", "-", "#", ">") or before.isspace()


def _file_name(path: str) -> str:
    *folders, name = path.replace("\\", "/").rsplit("/", 2)
    return f"{folders[-1]}/{name}" if folders and folders[-1].strip(".") and _IN_EVERY_FOLDER.fullmatch(name) else name
