from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from memory.lens.models import Change, Entry
from tests.support.events import prompt, start

WRITERS = 50


def test_fifty_writers_at_once_lose_nothing(server, agent, api, add):
    question, praised = add("Why so slow?", "curiosity"), add("Read the diff")
    api.post(f"/lens/entries/{praised}/pin")
    together = Barrier(WRITERS)

    def write(number):
        together.wait()
        add("Everyone learns to profile first", "protection")
        add(f"Writer {number} learned something")
        agent.post(f"/lens/entries/{question}/evolve", {"text": f"Clue {number}"})
        agent.post("/lens/feedback", {"value": 1, "ids": [praised]})

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(write, range(WRITERS)))

    assert Entry.objects.filter(text__startswith="Writer").count() == WRITERS
    assert Entry.objects.get(kind="protection").reinforcements == WRITERS
    assert Entry.objects.get(key=praised).reinforcements == WRITERS + 1
    assert Change.objects.filter(action="evolved").values("text").distinct().count() == WRITERS


def test_corrections_from_many_sessions_at_once_all_count(server, agent, api, add):
    key = add("Read the diff")
    api.post(f"/lens/entries/{key}/pin")

    def correct(number):
        agent.send(start(), session=str(number))
        agent.send(prompt("No, do not read the diff"), session=str(number))

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(correct, range(10)))
    assert Entry.objects.get().failures == 10
