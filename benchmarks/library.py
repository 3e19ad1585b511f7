"""Times the Python package on synthetic frames: its cost over the engine's, `run` against XGBoost,
its copies of the data, and its memory over many syntheses."""

import contextlib
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

import pilot
from pilot import _core
from pilot._data import Recordings

INPUTS = [f"x{i}" for i in range(6)]


def frames(rows: int, seed: int = 0) -> pd.DataFrame:
    """Episodes of 500 frames, and three actions that follow a level, a change and a mean."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, len(INPUTS))), columns=INPUTS)
    frame.insert(0, "trip", np.arange(rows) // 500)
    x = frame.groupby("trip")
    level = x["x2"].rolling(8, min_periods=1).mean().to_numpy()
    leaves = np.column_stack([frame["x0"] > 1.5, x["x1"].diff() > 2, level < -0.4]).tolist()
    actions = [0] * rows
    for t in range(1, rows):
        if t % 500 > 0:
            actions[t] = (actions[t - 1] + leaves[t][actions[t - 1]]) % 3
    frame["action"] = pd.Categorical.from_codes(actions, ["A", "B", "C"])
    return frame


def features(frame: pd.DataFrame) -> pd.DataFrame:
    """What trees need to see what rules can: each input, its change and its recent mean."""
    x = frame.groupby("trip")[INPUTS]
    means = x.rolling(8, min_periods=1).mean().droplevel(0)
    return pd.concat([frame[INPUTS], x.diff().add_prefix("d"), means.add_prefix("m")], axis=1)


def best(repeats: int, *works: Callable[[], object]) -> list[tuple[float, float]]:
    """The least wall and CPU seconds of each. They take turns, and so share the machine's noise."""
    times = np.empty((repeats, len(works), 2))
    for repeat in range(repeats):
        for at, work in enumerate(works):
            wall, cpu = time.perf_counter(), time.process_time()
            work()
            times[repeat, at] = time.perf_counter() - wall, time.process_time() - cpu
    return [(wall, cpu) for wall, cpu in times.min(axis=0)]


def overhead(policy: pilot.Policy) -> None:
    few = frames(50, 1)
    print("| Call, on 50 frames | The whole call, ms | Of that in the engine |\n|---|---|---|")
    program, fixed = policy._program, pilot.Sketch(str(policy))
    view = Recordings(few).view(program)
    calls: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "run": (lambda: policy.run(few), lambda: _core.run(_core.Call(), program, view, "filter")),
        "evaluate": (
            lambda: policy.evaluate(few),
            lambda: _core.evaluate(_core.Call(), program, view, {}),
        ),
        "explain": (
            lambda: policy.explain(few),
            lambda: _core.explain(_core.Call(), program, view, {}),
        ),
        "simulate": (
            lambda: policy.simulate(few),
            lambda: _core.simulate(_core.Call(), program, view, None, "draws", {}),
        ),
        "synthesize": (
            lambda: fixed.synthesize(few),
            lambda: _core.synthesize(_core.Call(), program, view, {}),
        ),
    }
    for name, works in calls.items():
        (whole, _), (engine, _) = best(200, *works)
        print(f"| `{name}` | {1e3 * whole:.2f} | {1e3 * engine:.2f} |")


def race(training: pd.DataFrame, policy: pilot.Policy) -> None:
    trees = XGBClassifier().fit(features(training), training["action"].cat.codes)
    many = frames(1_000_000, 2)
    ready = features(many)
    works: dict[str, Callable[[], object]] = {
        "`policy.run`": lambda: policy.run(many),
        "XGBoost's features and `predict`": lambda: trees.predict(features(many)),
        "Its `predict` alone": lambda: trees.predict(ready),
    }
    aged = pilot.Policy(str(policy).replace("B when ", "B when dwell(100) > 12 soft 2 and ", 1))
    works["`policy.run`, with a rule on `dwell(100)`"] = lambda: aged.run(many)
    times = best(3, *works.values())
    print("\n| A million frames | Seconds | CPU seconds | Times `run`'s |\n|---|---|---|---|")
    for name, (wall, cpu) in zip(works, times):
        print(f"| {name} | {wall:.3f} | {cpu:.3f} | {wall / times[0][0]:.1f} |")


def megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def copies() -> None:
    """The rise in peak memory while columns are loaded, over their size as doubles."""
    rows, names = 5_000_000, [f"c{i}" for i in range(8)]
    inputs = "".join(f"input {name}\n" for name in names)
    policy = pilot.Policy(f"actions A, B\n{inputs}rule A -> B when {' + '.join(names)} > 0\n")
    print("\n| Columns | Copies while loading |\n|---|---|")
    for dtype in ("float64", "float32", "int64", "Int64"):
        frame = pd.DataFrame(np.ones((rows, len(names))), columns=names).astype(dtype)
        Path("/proc/self/clear_refs").write_text("5")
        before = megabytes("VmRSS")
        with contextlib.suppress(pilot.Error):
            policy.explain(frame, frame=rows)  # loads, and then finds no such frame
        print(
            f"| {dtype} | {(megabytes('VmHWM') - before) * 2**20 / (8 * rows * len(names)):.2f} |"
        )


def memory(count: int) -> None:
    sketch = pilot.Sketch(
        'actions A, B, C\nlabel "action"\ninput x0\nrule A -> B when ?? > ?\nfeatures x0\nfunctions\n'
        "rule * -> * when chance(0.1)\n"
    )
    data = frames(200, 3)
    print("\n| Syntheses | Kernels compiled | Resident MB |\n|---|---|---|")
    kernels = 0
    for done in range(1, count + 1):
        summary = sketch.synthesize(data, seed=done, progress=False).summary
        kernels += summary["kernels"] if summary else 0
        if done in (1, 10, 100, count // 2, count):
            print(f"| {done} | {kernels} | {megabytes('VmRSS'):.1f} |", flush=True)


def main() -> None:
    warnings.simplefilter("ignore", pilot.Warning)
    memory(1000)
    training = frames(10_000)
    policy = pilot.init(training, label="action").synthesize(training, progress=False)
    print("", *policy.rules["condition"], "", sep="\n")
    overhead(policy)
    race(training, policy)
    copies()


if __name__ == "__main__":
    main()
