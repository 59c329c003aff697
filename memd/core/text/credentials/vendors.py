"""Tokens, webhook addresses and key files that are known by their shape, beyond those of the base rules."""

import re
from collections.abc import Iterator

from memd.core.text.credentials.base import Span, is_sample, value_span
from memd.core.text.credentials.clues import RulesByClue
from memd.core.text.credentials.randomness import is_random
from memd.core.text.credentials.stretches import Stretches

# What follows one of these must look random, so the exact lengths, which vendors change, don't matter.
_PREFIXES = """
    sk- sk_ rk_ shpca_ shppa_ sq0atp- sq0csp- EAAA access_token$production$ rzp_live_ pdl_live_apikey_ FLWSECK
    glft- glsoat- glagent- glimt- ATBB ATCTT bkua_ CCIPAT_ rubygems_ CLOJARS_ AKCp cmVmdGtu sqp_ squ_ sqa_ pul-
    dor_v1_ HRKU- nfp_ rnd_ fo1_ fm2_ sbp_ sb_secret_ pscale_tkn_ pscale_pw_ pscale_oauth_ napi_ npg_ AVNS_ LTAI
    dp.pt. dp.st. dp.sa. dp.ct. hvb. hvr. ops_eyJ tskey- atlasv1. cfut_ cfat_ vcp_ ABSK glc_ NRAK- NRII- sntryu_
    dt0c01. phx_ PMAK- figd_ ntn_ secret_ lin_oauth_ pat-na1- pat-eu1- CFPAT- sl. tfp_ xkeysib- xsmtpsib- re_ key-
    mlsn. nvapi- csk- fw_ tvly- pcsk_ lsv2_pt_ lsv2_sk_ jina_ api_org_ wandb_v1_ apify_api_
"""
_STRETCHES = Stretches("_$+/=.:~-", 20)
_PREFIXED = re.compile(
    rf"(?:(?<![\w-])|(?<=\\[nrt]))(?:{'|'.join(map(re.escape, _PREFIXES.split()))})"
    r"(?:[\w+=-]|[.$](?=[\w-]{8})|/(?![a-z]{3})){12,}+",
    re.ASCII,
)
_LONG_STRETCH = re.compile(r"[A-Za-z0-9]{12}")
_SHAPES = re.compile(
    r"""
      (?<![\w-]) (?:bot)? (\d{8,10}:AA[\w-]{30,}+)                            # Telegram
    | (?<![\w.-]) ([MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+)                  # Discord
    | (?<![\w-]) (SK[0-9a-f]{32} | [0-9a-f]{32}-us\d\d?) \b                   # Twilio, Mailchimp
    | \b (pat[A-Za-z0-9]{14}\.[0-9a-f]{64})                                   # Airtable
    | (?<![\w~.-]) ([\w~.-]{3}\dQ~[\w~.-]{31,34})                             # Microsoft Entra
    | (?<![\w+/]) (LS0tLS1CRUdJTi[\w+/]{0,24}?(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)[\w+/=]++)  # a private key in Base64
    | (?<![\w+/]) (b3BlbnNzaC1rZXktdjE[\w+/=]++)                              # OpenSSH's, without its first line
    """,
    re.VERBOSE | re.ASCII,
)
# Addresses whose path is the key.
_WEBHOOK = re.compile(
    r"(?:webhook\.office\.com/webhookb2|outlook\.office\.com/webhook|hooks\.zapier\.com/hooks/catch|hc-ping\.com"
    r"|maker\.ifttt\.com/[\w/]{1,80}/key|hook\.\w{2,5}\.make\.com|/bot/v2/hook|/build_hooks|/integrations/deploy"
    r"|alchemy(?:\.com|api\.io)/v2|infura\.io(?:/ws)?/v3|quiknode\.pro"
    r"|/(?:web)?hooks?(?=/[A-Za-z0-9]{24}))/([\w@/-]{12,}+)"
)
_HOSTS = RulesByClue((clue, clue) for clue in ("hook", "hc-ping", "ifttt", "/deploy/", "alchemy", "infura", "quiknode"))
_KEY_FILES = [
    (
        "Private-Lines:",
        re.compile(r"Private-Lines: \d+\s{1,4}((?:[\w+/=]{16,}+\r?\n?)++(?:[\w+/=]++$)?)", re.MULTILINE),
    ),
    ("OpenVPN Static", re.compile(r"BEGIN OpenVPN Static key V1-----\s{1,4}((?:[0-9a-f]{32}\s?\n?)++)")),
    ("PRIVATE KEY ----", re.compile(r"PRIVATE KEY ----\s{1,4}(?:Comment: .{0,200}\n)?((?:[\w+/=]{4,}+\r?\n)++)")),
    ('"kty"', re.compile(r'"(?:[dpqk]|d[pq]|qi)": ?"([\w-]{20,}+)"')),  # JSON Web Key
]


def find(text: str) -> Iterator[Span]:
    for stretch in _STRETCHES(text):
        if not _LONG_STRETCH.search(text, *stretch):
            continue
        for token in _PREFIXED.finditer(text, *stretch):
            if len(token[0]) >= 20 and _LONG_STRETCH.search(token[0]) and _is_real(token[0]):
                yield token.span()
        yield from (value_span(token) for token in _SHAPES.finditer(text, *stretch) if not is_sample(token[0]))
    if "/" in text and _HOSTS.for_text(text):
        yield from (hook.span(1) for hook in _WEBHOOK.finditer(text) if re.search(r"\d", hook[1]) and _is_real(hook[1]))
    for clue, pattern in _KEY_FILES:
        if clue in text:
            yield from ((key.start(1), key.start(1) + len(key[1].rstrip())) for key in pattern.finditer(text))


def _is_real(token: str) -> bool:
    return is_random(token) and not is_sample(token)
