"""Markdown for the pages, as a tree of allowed elements. No HTML is made, so stored text can't run or load anything."""

import re
from typing import Annotated, TypeAlias

import msgspec
from markdown_it import MarkdownIt
from markdown_it.token import Token
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from memd.web.params import json_body

Node: TypeAlias = "str | tuple[str, dict[str, str], list[Node]]"  # text, or a tag with its attributes and children

_PARSER = MarkdownIt("js-default")  # with tables and strikethrough; HTML in the text is text
_LONGEST = 50_000  # characters; a longer text is left plain
_TAGS = {"p", "blockquote", "ul", "ol", "li", "em", "strong", "s", "table", "thead", "tbody", "tr", "th", "td"}
_WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)


class _Texts(msgspec.Struct):
    texts: Annotated[list[str], msgspec.Meta(max_length=200)]


def tree(text: str) -> list[Node]:
    return _nodes(_PARSER.parse(text)) if len(text) <= _LONGEST else [("p", {"class": "text"}, [text])]


def _nodes(tokens: list[Token]) -> list[Node]:
    open_elements: list[list[Node]] = [[]]
    for token in tokens:
        if token.hidden:  # the paragraphs of a tight list
            continue
        if token.nesting > 0:
            children: list[Node] = []
            open_elements[-1].append((*_element(token), children))
            open_elements.append(children)
        elif token.nesting < 0:
            open_elements.pop()
        else:
            open_elements[-1] += _leaf(token)
    return open_elements[0]


def _element(token: Token) -> tuple[str, dict[str, str]]:
    if token.type == "heading_open":  # not a heading of the page
        return "p", {"class": "title"}
    if token.type == "link_open" and _WEB_ADDRESS.match(address := str(token.attrs["href"])):
        return "a", {"href": address, "title": address, "target": "_blank", "rel": "noopener noreferrer"}
    if token.tag == "ol" and "start" in token.attrs:
        return "ol", {"start": str(token.attrs["start"])}
    return token.tag if token.tag in _TAGS else "span", {}


def _leaf(token: Token) -> list[Node]:
    match token.type:
        case "inline":
            return _nodes(token.children or [])
        case "softbreak" | "hardbreak" | "hr":
            return [(token.tag, {}, [])]
        case "code_inline":
            return [("code", {}, [token.content])]
        case "fence" | "code_block":
            return [("pre", {}, [("code", {}, [token.content.rstrip("\n")])])]
        case "image":
            return [("span", {"class": "muted"}, [f"[image: {token.content or token.attrs['src']}]"])]
    return [token.content]


async def _render(request: Request) -> JSONResponse:
    texts = (await json_body(request, _Texts)).texts
    return JSONResponse(await run_in_threadpool(lambda: [tree(text) for text in texts]))


ROUTES = [Route("/dashboard/markdown", _render, methods=["POST"])]
