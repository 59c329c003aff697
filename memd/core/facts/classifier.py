"""An embedding classifier that tells facts worth keeping from talk that only sounds like them.

The examples are embedded with the caller's model and compared by margin, so any model will do.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Embed = Callable[[str], NDArray[np.float32]]

_NEAREST = 2
_WORK = (
    "We decided to store the records in a relational database.",
    "Let's go with a message queue between the services.",
    "We switched to another build tool because it is faster.",
    "We agreed to postpone the launch and cut the price of the product.",
    "We will use a darker colour and a larger font in the design.",
    "I have used that programming language at work for years.",
    "Never commit directly to the release branch.",
    "Always run the checks before you open a pull request.",
    "Personal data must be encrypted and kept out of the logs.",
    "I prefer small functions with descriptive names.",
    "Indent with two spaces and keep lines short.",
    "The program has to work on every operating system that we support.",
    "Always answer briefly and in plain English.",
    "Use British spelling and metric units in everything you write.",
    "Never book meetings early in the morning.",
    "Always ask me before you delete or buy anything.",
)
_LIFE = (
    "I decided to quit my job and start a business.",
    "I decided to move to another city and study there.",
    "We decided to buy a house and adopt a child.",
    "I love playing the guitar and listening to jazz.",
    "I enjoy cooking Italian food.",
    "I like running, swimming and camping outdoors.",
    "I love fantasy novels and action movies.",
    "I am a fan of football and video games.",
    "I love travelling, the sea and the mountains.",
    "I love cats and other animals.",
    "I don't like coffee or spicy dishes.",
    "I am passionate about painting and photography.",
)
_PASSING = (
    "Never give up, keep chasing your dreams!",
    "Always believe in yourself and stay positive.",
    "Always here for you if you need support, my friend.",
    "Never forget how far you have come.",
    "I love seeing you so happy and excited!",
    "I love the colours in that picture, it looks amazing.",
    "I love chatting with you, thanks for sharing.",
    "I love the feeling, it brings me so much joy.",
    "I love making a difference and inspiring people.",
    "I like the sound of that, great idea.",
    "I decided to take a break and go for a walk.",
    "I decided to give it a try and see what happens.",
    "We went out with the kids last weekend and had a lovely time.",
    "Let's go get some lunch and talk later.",
    "I hate waiting, what a long and tiring day.",
    "That must be so hard, you must feel exhausted.",
    "Something must be wrong, it crashes with an error.",
    "Have a quick look at this line and fix it.",
)


def margin(sentence: str, embed: Embed, *, work_only: bool = False) -> float:
    """How much nearer a sentence is to the example facts than to the other talk; negative if it is farther."""
    vector = embed(sentence)
    work, life, passing = (float(np.sort(examples @ vector)[-_NEAREST:].mean()) for examples in _examples(embed))
    return work - max(life, passing) if work_only else max(work, life) - passing


@lru_cache(maxsize=2)
def _examples(embed: Embed) -> list[NDArray[np.float32]]:
    return [np.stack([embed(sentence) for sentence in sentences]) for sentences in (_WORK, _LIFE, _PASSING)]
