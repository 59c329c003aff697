"""`memd serve`, which adds each passage that it embeds to the file that it is given."""

import sys

from memd.daemon.start import serve
from memd.index.transformer import Embedder

embed = Embedder.embed_passage


def logged(embedder, text):
    with open(sys.argv[1], "a") as log:
        print(text, file=log)
    return embed(embedder, text)


Embedder.embed_passage = logged
serve()
