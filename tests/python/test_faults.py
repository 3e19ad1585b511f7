"""Errors, warnings, progress, Ctrl-C and threads."""

import contextlib
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pilot


def test_a_bad_sketch_has_the_commands_message_and_all_its_faults(command):
    Path("bad.pilot").write_text("actions A, B\ninput x [m\nrule A -> C when sped > 1\n")
    with pytest.raises(pilot.Error) as caught:
        pilot.Sketch.read("bad.pilot")
    assert f"{caught.value}\n" == command("check bad.pilot", status=1)
    spans = [(fault.line, fault.column, fault.end_column) for fault in caught.value.diagnostics]
    assert spans == [(2, 11, 11), (3, 11, 12), (3, 18, 22)]
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics


def test_bad_columns_have_the_commands_causes(command, drives, policy):
    for spoilt, count in [
        (drives.drop(columns=["x", "road"]), 2),
        (drives.assign(x="fast"), 1),
        (drives.assign(action="MAYBE"), 1),
    ]:
        spoilt.to_csv("spoilt.csv", index=False)
        printed = command("eval policy.pilot spoilt.csv", status=1)
        with pytest.raises(pilot.Error) as caught:
            policy.evaluate(spoilt)
        assert [fault.cause for fault in caught.value.diagnostics] == [
            line.split(": error: ")[1] for line in printed.splitlines()
        ]
        assert len(caught.value.diagnostics) == count


def test_wrong_calls(drives, sketch, policy):
    for error, message, wrong in [
        (pilot.Error, "sketch, not a policy", lambda: pilot.Policy.parse(str(sketch))),
        (pilot.Error, "nowhere", lambda: policy.run("nowhere.csv")),
        (pilot.Error, "no data", lambda: policy.run([])),
        (pilot.Error, "no rows", lambda: policy.run(drives[:0])),
        (pilot.Error, "no column", lambda: policy.run(pd.DataFrame())),
        (pilot.Error, "viterbi", lambda: policy.run(drives, "best")),
        (pilot.Error, "at least 2", lambda: sketch.synthesize(drives, folds=1)),
        (pilot.Error, "no frame 900", lambda: policy.explain(drives, frame=900)),
        (pilot.Error, "numbers, rules or all", lambda: policy.repair(drives, "some")),
        (TypeError, "seed cannot be -1", lambda: sketch.synthesize(drives, seed=-1)),
        (TypeError, "rollout", lambda: policy.trace(drives, rollout=3)),
        (TypeError, "DataFrame", lambda: policy.run(np.ones((3, 3)))),
        (TypeError, "DataFrame", lambda: policy.run(None)),
        (TypeError, "DataFrame", lambda: policy.run([drives, "a.csv"])),
    ]:
        with pytest.raises(error, match=message):
            wrong()


@pytest.mark.filterwarnings("ignore::pilot.Warning")
def test_any_cells_give_an_answer_or_an_error(drives, policy):
    random = np.random.default_rng(0)
    cells = [
        None,
        np.nan,
        np.inf,
        -1e308,
        0,
        -1,
        2**70,
        "",
        "\0",
        "\udc80",
        "é",
        b"\xff",
        pd.NaT,
        pd.Timestamp("2020"),
        pd.Timedelta(1),
        (1,),
        True,
        1j,
    ]
    answers = 0
    for _ in range(150):
        frame = drives[: random.choice([1, 2, 200])].astype(object)
        cell = cells[random.integers(len(cells))]
        name = random.choice(frame.columns)
        frame[name] = [cell if random.random() < 0.5 else old for old in frame[name]]
        frame = frame.infer_objects()
        for job in (
            policy.run,
            policy.evaluate,
            policy.check,
            policy.simulate,
            lambda data: pilot.init(data, label="action"),
        ):
            with contextlib.suppress(pilot.Error):
                job(frame)
                answers += 1
    assert 100 < answers < 700


def test_warnings_are_pythons_and_point_at_the_caller(drives, policy):
    with pytest.warns(pilot.Warning, match="no output column `y`") as caught:
        policy.run(drives.drop(columns="y"))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.fixture
def long_search():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((40_000, 12))).add_prefix("x")
    frame["action"] = np.digitize(frame["x0"] + frame["x1"] * frame["x2"], [0.4, 0.7, 1.0])
    return pilot.init(frame, label="action"), frame


def test_ctrl_c_keeps_the_best_so_far(long_search):
    sketch, frame = long_search
    heard = []

    def progress(now):
        heard.append(now)
        if now.candidates > 0:
            os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.warns(pilot.Warning) as caught:
        policy = sketch.synthesize(frame, progress=progress)
    assert "best policy so far" in str(caught[-1].message)
    assert policy.summary["stopped"] == "interrupted"
    assert heard[-1].stage in str(heard[-1])
    assert len(policy.run(frame)) == len(frame)


@pytest.mark.filterwarnings("ignore::pilot.Warning")
def test_progress_is_one_line_that_is_wiped(long_search, capsys):
    sketch, frame = long_search
    assert (
        sketch.synthesize(frame, progress=True, time_limit=0.7).summary["stopped"] == "time_limit"
    )
    shown = capsys.readouterr().err
    assert "candidates" in shown
    assert "\n" not in shown
    assert shown.endswith(" \r")


def test_a_job_lets_other_threads_run(tmp_path, drives, policy):
    """The job waits on a pipe that only this thread can feed."""
    os.mkfifo(tmp_path / "pipe")
    answers = []
    job = threading.Thread(target=lambda: answers.append(policy.run(tmp_path / "pipe")))
    job.start()
    drives.to_csv(tmp_path / "pipe", index=False)
    job.join()
    assert answers[0]["p_ON"].equals(policy.run(drives)["p_ON"])


def test_threads_share_a_sketch(drives, sketch):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(sketch.synthesize, [drives] * 3)) == {sketch.synthesize(drives)}
