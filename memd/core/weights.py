from memd.core.judge import Judge, Judges

JUDGES = Judges(
    hybrid=Judge(
        rank={
            "base": 1.94,
            "answers": 1.0,
            "nearby": 0.35,
            "episode": 1.79,
            "window": 2.29,
            "speaker": 2.69,
            "told_later": 3.71,
            "tells_when": 2.0,
            "action": -0.89,
            "opens": 1.25,
        },
        message={
            "one": -2.62,
            "cosine": 3.77,
            "episode_cosine": 13.92,
            "coverage": 7.96,
            "matched": 0.86,
            "size": -1.06,
        },
        note={"one": -3.0, "cosine": 10.0},
        fall=0.5,
    ),
    words=Judge(
        rank={
            "base": 2.41,
            "answers": 1.73,
            "nearby": 0.5,
            "episode": 2.7,
            "window": 2.92,
            "speaker": 2.48,
            "told_later": 3.51,
            "tells_when": 1.96,
            "action": -0.71,
            "opens": 1.17,
        },
        message={"one": -0.81, "coverage": 10.26, "matched": 1.89, "size": -0.68},
        note={"one": -1.9, "coverage": 1.23, "matched": 3.64},
        fall=0.5,
    ),
)
