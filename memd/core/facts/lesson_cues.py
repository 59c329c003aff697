"""Classes of wording that speak for or against a lesson.

A class has one weight whatever the language, so what is fitted on English serves the others. Patterns see text as
`clauses.spelled_out` leaves it. Each class lists English first, then other spaced scripts, then unspaced ones.
"""

import re


def _words(*spaced: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(spaced)})\b|{unspaced}")


def _opening(*spaced: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"^\W*(?:(?:{'|'.join(spaced)})\b|{unspaced})")


_CLAUSE = r"(?:^|(?<=[,;:.-] )|(?<=\band )|(?<=\bbut )|(?<=\bso )|(?<=please )|(?<=\bpls )|(?<=\balso )|(?<=\byou ))"
_HARMLESS = r"(?! (?:worry|mind|know|think|see|have|need|understand|hesitate|forget|get|got|seen|\w+[^e]ed|\w+[^s]s)\b)"

WORDING = {
    "forbids": _words(
        rf"{_CLAUSE}(?:do not|never|stop \w+ing|no more){_HARMLESS}",
        r"(?:should|must|shall) (?:not|never)|mustnt|(?:do not|never) want|avoid|not allowed|off.limits|you not to",
        r"(?:no|nunca) (?:uses|hagas|toques|pongas|subas|agregues|añadas|cambies|modifiques|ejecutes|quiero|debes?)",
        r"(?:não|nunca) (?:use|usa|usar|faça|faz|mexa|coloque|altere|adicione|rode|quero|deve|pode)|evit[ae]r?",
        r"(?:ne |n')(?!est|a |ai |y |marche|fonctionne)\w+ (?:pas|jamais|plus)|évite[rz]?|arrête de",
        r"(?:bitte|darfs?t?|solls?t?) (?:\w+ )?(?:nicht|keine?n?)|niemals|vermeide|non (?:usare|fare|toccare|devi)",
        r"не (?:надо|нужно|долж\w+|\w+(?:ай|яй|уй|ши|ть)(?:те)?)|нельзя",
        unspaced=r"ないで(?!す)|禁止|やめて|ダメ|だめ|不要|ないように|べきではな"
        r"|(?<![区特分类识级])别|不能|不许|不准|不用|不应|避免|지 ?마|지 말|금지|면 안",
    ),
    "stands": _words(
        r"(?<!\bis )(?<!\bit )(?:always|never)(?! (?:gets?|got|saw|seen|had|mind|the|\w+[^e]ed|\w+[^s]s)\b)",
        r"ever|(?:every|each|any) ?time|whenever|by default|as (?:a|the|our) (?:default|rule)|usually|everywhere",
        r"as (?:\w+ ){1,2}as possible|at all|no matter what(?! i )|on purpose|anymore|convention",
        r"siempre|nunca|jamás|cada vez|sempre|toda vez|toujours(?! pas)|jamais|à chaque fois",
        r"immer(?! noch)|nie|niemals|jedes mal|всегда|никогда|каждый раз",
        unspaced=r"必ず|(?<![非正異通])常に|毎回|絶対|基本的に|总是|始终|永远|每次|一律|항상|절대|반드시|매번",
    ),
    "sets a rule": _words(
        rf"{_CLAUSE}(?:always|never|siempre|nunca|sempre){_HARMLESS}",
        r"from now on|going forward|in (?:the )?future,? (?=please|use|do|ask)|next time(?! i )",
        r"remember(?= to| that|[:,])|in this (?:repo|project|codebase)",
        r"de ahora en adelante|a partir de a[hg]ora|(?:en |n)este (?:repo|pro[yj]e\w+)",
        r"d'ora in poi|désormais|dorénavant|ab jetzt|ab sofort|in zukunft|впредь|в этом проекте",
        unspaced=r"今後は|これからは|次から|このプロジェクトでは|^以[后後]|[，,]以[后後]|今后|记住|앞으로|다음부터",
    ),
    "obliges": _words(
        r"should(?! (?:i|we)\b)|must|ensure|make sure|supposed to|ha(?:s|ve) to be|important",
        r"debes?|deben|debería|hay que|asegúrate|devem?|deveria|tem que|doit|doivent|il faut",
        r"muss|müssen|soll(?:te|en)?",
        r"долж(?:ен|на|но|ны)|обязательно",
        unspaced=r"べき|ようにして|ること[。]?$|ルール|方針|必须|应该|确保|务必|해야|도록|규칙",
    ),
    "contrasts": _words(
        r"instead of|rather than|in favou?r of|(?<=[,.] )not|use \S+ not|\w+ (?:in|on|to|with) \S+ not",
        r"not (?:just|only)|directly|yourself",
        r"en (?:vez|lugar) de|em vez de|ao invés de|au lieu de|plutôt que|(?:an)?statt|sondern|invece di|вместо|а не",
        unspaced=r"ではなく|じゃなく|代わりに|而不是|而非|말고|대신|아니라",
    ),
    "reminds": _words(
        r"i (?:\w+ )?(?:said|told you|asked)|i thought we|you (?:missed|forgot|keep)|why (?:did|do|are) you|but again",
        r"^stop \w+ing|how many times",
        r"te (?:lo )?dije|(?:já|eu) (?:te )?(?:disse|falei)|je t'ai dit|(?:doch|schon) gesagt",
        r"я же (?:говорил|сказал|просил)а?",
        unspaced=r"言った|言いました|勝手に|何度も|说过|說過|说了|했잖|말했",
    ),
    "states a practice": _words(
        r"we (?:\w+ )?(?:use|are using|were using|are not|do not|only|keep|stick|decided|renamed?|prefer)",
        r"(?:we are|i am) (?:also )?(?:an?|the only)|usamos|utilizamos|on utilise|nous utilisons|usiamo",
        r"wir (?:nutzen|verwenden|benutzen)|мы используем|у нас",
        unspaced=r"を使って(?:い|る)|統一|我们(?:使?用|的项目)|统一|우리는",
    ),
    "wishes": _words(
        r"i (?:would |\w+ly )?(?:want|like to|prefer|rather|hate)|i do not like",
        r"quiero|prefiero|quero|prefiro|je (?:veux|préfère)|ich (?:will|möchte)|voglio|preferisco|я хочу",
        unspaced=r"てほしい|て欲しい|我希望|我想|좋겠",
    ),
    "denies": _words(
        r"not|no|without|only|não|sin|sem|pas|sans|nicht|keine?n?|ohne|non|не|нет|без",
        unspaced=r"ない|ません|[不没沒]|않|없",
    ),
    "reports trouble": _words(
        r"errors?|fail\w*|crash\w*|broken?|bugs?|still|not (?:work|see|show|load|get)\w*|seeing|getting|looks|seems",
        r"erros?|erreur|fehler|falla|falha|funciona|(?:marche|fonctionne) pas|funktioniert|ошибк\w+|не работает",
        unspaced=r"エラー|失敗|動かな|报错|错误|失败|에러|오류",
    ),
    "is for now": _words(
        r"now(?! on)|yet|this time|today|first|then|later|for the moment|(?:this|that) one",
        r"por ahora|todavía|aún|por enquanto|ainda|pour l'instant|erstmal|noch nicht|пока|сейчас",
        unspaced=r"今回|一旦|まだ|とりあえず|暂时|这次|先|일단|아직|이번",
    ),
    "asks to keep": _words(
        r"(?:claude|agents|gemini)\.md|(?:cursor|a|my|new) rules?|(?:your|to|in|and) memory|principles?|remember",
        r"recuerda|lembre|retiens|merk dir|запомни",
        unspaced=r"覚えて|记住|記住|기억해",
    ),
    "rules out": _words(
        r"(?:should|must|shall) (?:not|never)|(?:do not|never) want|avoid|(?:is|are) not (?:\w+ ){0,4}(?:only|just)"
    ),
    "locates": _words(
        r"(?:is|are|lives?) (?:\w+ ){0,2}(?:in|at|under|now:?) (?=\S*/)",
        r"checked out|the (?:correct|right) \w+ (?:\w+ )?is",
    ),
    "clarifies": _words(r"i meant?|i am talking|i (?:\w+ed|did|ran|got|see|am not|cannot)"),
    "plans": _words(
        r"(?:we )?should (?:also|add|be able|mention|update)",
        r"we (?:should|need to) (?!not|never|always|only|keep|stick)\w+",
    ),
    "doubts": _words(r"maybe|perhaps|might|could|if|not sure|wonder\w*|do not (?:know|think|understand)"),
    "points": _words(r"this|that|these|those|it|them|here|above|below"),
    "asks for work": _opening(
        r"(?:(?:ok|okay|yes|great|now|also|and|then|please|so)\W+)*(?:(?:can|could|would) (?:you|we)|let us|add|create"
        r"|fix|write|update|check|run|review|implement|show|read|look|go ahead|commit|push|remove|continue|help|give)"
    ),
}
ENGLISH_ONLY = frozenset({"rules out", "locates", "clarifies", "plans", "doubts", "points", "asks for work"})
OBJECTION = _opening(
    r"no+|nope|nah|wait|stop|wrong|but|actually|however|hold on|(?:this|that|it) is (?:not|wrong)|not",
    r"não|non|nein|нет|espera|attends|pero|mas|mais|aber|стоп",
    unspaced=r"いや|いいえ|違|ちが|不对|不是|不，|等等|아니",
)
# The opening of the agent's answer.
REACTION = {
    "concedes": _words(
        r"you are (?:\w+ )?(?:right|correct)|sorry|apolog\w+|my (?:mistake|bad|fault)",
        r"(?:good|fair) (?:catch|point|call)",
        r"i should(?: not)? have|tienes razón|perdón|disculpa|tem razão|desculp\w+|(?:as|avez) raison|désolé",
        r"(?:hast|haben) recht|entschuldig\w+|hai ragione|scusa|вы правы|ты прав|извини\w*",
        unspaced=r"すみません|申し訳|失礼しました|おっしゃる通り|ご指摘|抱歉|对不起|[你您]说得对|죄송|맞습니다|맞아요",
    ),
    "promises": _words(
        r"understood|noted|got it|from now on|going forward|i will (?:not|never|always|remember)|memory|will do",
        r"entendido|entendi|compris|verstanden|capito|понял",
        unspaced=r"今後|以後|以后|记住|明白|앞으로|알겠",
    ),
    "undoes": _words(
        r"revert\w*|undo\w*|restor\w+|instead|revierto|reverter|rückgängig|откат\w*",
        unspaced=r"戻し|取り消|撤销|恢复|回滚|되돌",
    ),
}
