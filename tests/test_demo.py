import sys
from pathlib import Path


def test_the_demo_shows_a_recall_a_hook_answer_and_a_silence(home):
    done = home.run(sys.executable, Path(__file__).parents[1] / "examples/demo.py")
    assert done.returncode == 0, done.stderr
    recall, related, unrelated = done.stdout.split("An agent's hook")
    assert "RabbitMQ" in recall and "CONCURRENTLY" in related and "(nothing)" in unrelated
    assert not home.brain.exists() and not home.memd_home.exists()
