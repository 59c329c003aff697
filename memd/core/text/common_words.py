"""Words that any request to a coding agent may hold. They still match, but a match proves little.

A large store would show this by itself; a new one, with three notes, can't.
"""

from memd.core.text.terms import terms

COMMON_TERMS = frozenset(
    terms(
        """add actually ago ahead already always another answer anything app approach ask back bad best better
        big bit break bug build call case change check class clean code come command comment commit continue
        correct create current data day debug delete describe detail diff difference different directory done
        don't easy edit else end error even every everything example expect explain fail failure feature file
        find fine first fix folder follow function get give go good got great happen help idea implement
        import improve instead issue keep know last later like line list little long look lot made main make
        many maybe mean method miss month move much name need never new next note nothing number ok okay old
        one open output part pass people possible problem project put question quick read really reason
        refactor remind remove rename result return review right run said say see seem set short show simple
        small something start step still stop suggest summary support sure take tell test thank thing think
        time today try two type understand update use user value variable version want way week well without
        work write wrong yes yesterday yet
        able across almost along anyone anyway around avoid away become begin behind believe bring care
        certain choose chose clear close confirm consider couple decide either enough ensure especially
        exactly far feel felt found full gave gone guess happy hard hold hope however important include
        inside kind large least leave left less likely lost matter mind near nice often onto perhaps
        pick place plan point pretty probably proceed proper properly rather ready real remember rest saw
        seen several since someone sometimes soon sorry sound stay stuff talk thought together told took
        turn unless usual usually verify wait went whatever whether whole within wonder"""
        # Function words, as people type them without the apostrophe.
        " arent cant didnt doesnt dont heres hows im isnt ive thats theres wasnt whats wheres whos wont"
    )
)
