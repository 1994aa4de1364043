from itertools import chain

from monitor.trajectories.files import Reporter, read_events
from monitor.trajectories.parallel import replay_files
from monitor.trajectories.replay import replay
from monitor.trajectories.sources import sources
from tests.hosts.logs.samples import save
from tests.support import events as ev


def of(session, *events):
    return [{"session": session, **event} for event in events]


def test_files_scored_apart_give_the_sessions_and_warnings_of_reading_them_in_order(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    contents = {
        "begun": of("split", ev.FAILING, ev.FAILING),
        "large": of("alone", ev.message("word " * 250_000), *ev.LOOP),
        "continued": of("new", *ev.healthy(2)) + of("split", ev.FAILING),
        "faulty": of("faulty", ev.FAILING, {"type": "unheard of"}, ev.FAILING),
    }
    paths = [save(tmp_path / f"{name}.jsonl", events) for name, events in contents.items()]
    read_here, warnings = [], []

    def events(path):
        read_here.append(path.stem)
        yield from read_events(path, Reporter(warnings.append))

    apart = [each.summary() for each in replay_files(sources(paths), map(events, paths), None)]
    assert (read_here, len(warnings)) == (["continued", "faulty"], 1)
    assert apart == [each.summary() for each in replay(chain(*map(events, paths)))]
    assert [len(each["reflections"]) for each in apart] == [1, 1, 0, 0]
