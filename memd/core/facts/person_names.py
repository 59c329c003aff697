"""Tell a person's name from other capitalised words."""

import re

# Common first names that are no English word. Any other name needs a cue around it.
FIRST_NAMES = frozenset(
    """aaron adam ahmed aisha alan alejandro alex alexander alexandra ali alice alicia amanda amir amit amy ana andrea
    andreas andrew andy angela anita ann anna anne anthony antonio arjun ashley barbara ben benjamin beth bob brandon
    brian bruno carl carla carlos carmen carol caroline catherine charles charlie charlotte chen chloe chris christina
    christine christopher claire clara daniel dan dana daniela dave david deborah deepak dennis diana diego dmitri
    donna edward elena elizabeth ella emily emma eric erik erin ethan eva fatima felix fernando fiona francesco fred
    gabriel gary george giulia greg hannah hans harry hassan heidi helen henry hiroshi ian igor ingrid irina isabel
    ivan jacob jake james jamie jane janet jason javier jeff jen jennifer jenny jeremy jessica jim joe john jon jonas
    jonathan jorge jose joseph josh joshua juan julie justin karen karl kate katie keith kelly kenji kevin kim kyle
    lars laura lauren leila lena leo liam linda lisa luca lucas lucy luis luke marco marcus margaret maria marie mario
    marta martin mary matt matthew maya megan mei melissa mia michael michelle miguel mike mohamed mohammed monica
    nadia nancy natalie natasha nathan neha neil nicolas nicole nina noah nora olga oliver olivia omar oscar pablo
    patricia patrick paul paula pedro pete peter phil philip pierre priya rachel rahul raj ravi rebecca ricardo
    richard robert roberto ryan sam samantha samuel sandra sanjay sara sarah scott sean sergei simon sofia sophia
    sophie stefan stephanie stephen steve steven susan sven tanya ted teresa thomas tim tina tom tomas tony tyler
    valentina victor vikram vincent wei wendy william yuki yusuf zach zoe""".split()  # noqa: SIM905
)
NOT_NAMES = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december today tomorrow yesterday everyone everybody someone somebody nobody anyone
    people team user users guys folks man mom mum dad god world claude google error test tests everything nothing
    something one thanks yeah yes ok okay well wow great good nice sorry hey hi hello support""".split()  # noqa: SIM905
)
_BEFORE = re.compile(
    r"(?:\b(?:colleague|co-?worker|teammate|manager|boss|lead|cto|ceo|designer|reviewer|intern|friend|wife|husband"
    r"|partner|brother|sister|son|daughter|mentor|hey|hi|hello|thanks|thank you|dear),?"
    r"|\b(?:mr|mrs|ms|dr|prof)\.?|\b(?:ask|asked|ping|pinged|told|cc|call me|my name is|assigned to|according to"
    r"|(?:talk|talked|spoke|speak|met|meeting|paired|pairing|chatted) (?:to|with)|(?:reviewed|approved) by)) $"
)
_AFTER = re.compile(r" (?:said|told me|asked|prefers|thinks|suggested|reviewed|approved|mentioned|and I)\b")


def is_introduced(before: str, after: str) -> bool:
    """Whether the text on either side of a capitalised word shows that it names a person."""
    return bool(_AFTER.match(after) or _BEFORE.search(before.lower()))
