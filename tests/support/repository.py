"""A real git repository, with sessions that changed it."""

from datetime import UTC, datetime

from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest

WHY = "The harbour feed bans fast clients, so the loader sleeps between pages on purpose."


class Repository:
    def __init__(self, home, name="ferry"):
        self.home, self.folder = home, home.path / name
        self.folder.mkdir()
        self.git("init", "-q")

    def git(self, *words, time=0):
        stamp = datetime.fromtimestamp(time or self.home.now, UTC).isoformat()
        who = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
        done = self.home.run("git", *who, *words, cwd=self.folder, GIT_AUTHOR_DATE=stamp)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, subject, time, **files):
        for name, text in files.items():
            self.home.write(self.folder / "tides" / f"{name}.py", text)
        self.git("add", "-A")
        return self.git("commit", "-m", subject, time=time)

    def session(self, name, days_ago, folder=None):
        file = self.home.path / "said" / f"{name}.jsonl"
        return Claude(file, name, folder or self.folder, self.home.now - days_ago * DAY)

    def blame(self, path="tides/load.py", **params):
        return self.home.call("blame", path=path, cwd=str(self.folder), **params)

    def sessions(self, *path, **params):
        return [change["session"] for change in self.blame(*path, **params)["changes"]]


def ferry_repository(home):
    """Line 1 is by hand, 2 from a session that committed it, 3 from one that didn't, and 4 isn't committed."""
    repo = Repository(home.start(model=False, MEMD_PROJECTS_ISOLATED="secret"))
    repo.commit("Start", home.now - 40 * DAY, load="one\n")
    slow = repo.session("slow", 20).user("the import dies halfway").edits("tides/load.py").says(WHY)
    printed = repo.commit("Pace the import", slow.time + 30, load="one\ntwo\n")
    slow.user("commit it").runs("git commit -am 'Pace the import'", printed).says("Committed.")
    metres = repo.session("metres", 10).user("heights in metres").edits("tides/load.py").says("They are in metres.")
    repo.commit("Use metres", metres.time + 600, load="one\ntwo\nthree\n")
    home.write("ferry/tides/load.py", "one\ntwo\nthree\nfour\n")
    ingest(home, slow, metres, repo.session("open", 1).user("log each page").edits("tides/load.py").says("Logged."))
    return repo
