"""Each job gives what its command does."""

import io
import json
import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import pilot


def same_table(frame, csv):
    written = pd.read_csv(io.StringIO(csv), float_precision="round_trip", dtype={"episode": str})
    plain = frame.astype({name: object for name in frame.select_dtypes("category")})
    pd.testing.assert_frame_equal(plain, written, check_dtype=False, check_exact=True)


def test_init_and_synthesize_give_the_same_bytes(command, drives):
    sketch = pilot.init(drives, label="action", ignore="y")
    written = command("init data.csv --label action --ignore y")
    assert str(sketch).replace("data", "data.csv") == written.replace("data.csv", "data").replace(
        "data", "data.csv"
    )
    assert any("trip" in note for note in sketch.notes)
    sketch.save("made.pilot")
    command("synth made.pilot data.csv --seed 3 -o found.pilot")
    for data in (drives, [drives], "data.csv", [Path("data.csv")]):
        assert str(sketch.synthesize(data, seed=3)) == Path("found.pilot").read_text()
    assert sketch.synthesize(drives, seed=3, threads=1) == pilot.Policy.read("found.pilot")


def test_summary_folds_front_and_repair(command, drives, sketch):
    policy = sketch.synthesize(drives, folds=2, front=True, report=True)
    printed = json.loads(command("synth sketch.pilot data.csv --folds 2 --front f -o p --json"))
    assert list(policy.summary) == list(printed)
    for key in ("folds", "stability", "baselines", "front", "rules"):
        assert policy.summary[key] == printed[key]
    assert policy.summary.folds["held_out"].map(len).tolist() == [3, 3]
    assert "states" in policy.training_report.figures
    assert "always stay" in policy.summary.baselines.index
    assert {f"size-{size}.pilot": str(member) for size, member in policy.front.items()} == {
        path.name: path.read_text() for path in Path("f").iterdir()
    }
    command("synth policy.pilot data.csv --repair numbers --seed 2 -o repaired.pilot")
    repaired = pilot.Policy.read("policy.pilot").repair(drives, "numbers", seed=2)
    assert str(repaired) == Path("repaired.pilot").read_text()
    assert repaired.summary["added"]


@pytest.mark.parametrize("mode", ["filter", "policy", "smooth", "viterbi"])
def test_run(command, drives, policy, mode):
    same_table(policy.run(drives, mode), command(f"run policy.pilot data.csv --mode {mode}"))


def test_evaluate_explain_and_check(command, drives, policy):
    policy = pilot.Policy.read("policy.pilot")
    for result, line in [
        (policy.evaluate(drives), "eval policy.pilot data.csv"),
        (policy.explain(drives), "explain policy.pilot data.csv"),
        (
            policy.explain("data.csv", frame=5, episode=2),
            "explain policy.pilot data.csv --frame 5 --episode 2",
        ),
        (policy.check(drives), "check policy.pilot data.csv"),
        (pilot.check("sketch.pilot", base_sketches=True), "check sketch.pilot --base-sketches"),
        (
            policy.simulation_figures(drives, rollouts=4),
            "simulate policy.pilot data.csv --figures --rollouts 4",
        ),
    ]:
        nulled = json.loads(json.dumps(result), parse_constant=lambda _: None)
        assert nulled == json.loads(command(line + " --json"))
        assert str(result) == command(line)


def test_tables_are_frames(drives, policy):
    figures = policy.evaluate(drives)
    assert figures.accuracy == figures["accuracy"] > 0.7
    assert figures.groups["frames"].tolist() == [150] * 6
    assert figures.kappa.index.tolist() == ["OFF", "ON"]
    explained = policy.explain(drives)
    threshold = explained.table("rules", "numbers").query("kind == 'threshold'").iloc[0]
    assert (threshold["from"], threshold["to"], threshold["value"]) == ("OFF", "ON", 0.7)
    assert set(explained.table("actions", "numbers")["name"]) == {"OFF", "ON"}
    durations = policy.simulation_figures(drives, rollouts=2).table("durations", "actions")
    assert durations.loc["ON", "recorded.visits"] > 50
    with pytest.raises(AttributeError, match="groups"):
        figures.gropus  # noqa: B018


def test_simulate(command, drives, policy):
    drawn = policy.simulate(drives, rollouts=3, seed=5, start=10, frames=20)
    same_table(
        drawn, command("simulate policy.pilot data.csv --rollouts 3 --seed 5 --from 10 --frames 20")
    )
    command("simulate policy.pilot data.csv --episode 2 --trace trace.svg")
    assert policy.trace(drives, episode=2).svg == Path("trace.svg").read_text()
    policy.trace(drives, episode=2).save("trace.png")
    assert Path("trace.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(pilot.Error, match="form a point"):
        policy.heat_map(drives)


@pytest.mark.filterwarnings("ignore:the policy has no `every`")
def test_export_and_format(command, drives, policy):
    printed = json.loads(command("export policy.pilot -o p.h --verify data.csv --json"))
    written = Path("p.h").read_text()
    Path("p.h").unlink()
    policy = pilot.Policy.read("policy.pilot")
    assert policy.export("p.h", verify=drives) == printed
    assert Path("p.h").read_text() == written == policy.c_header("p")
    untidy = pilot.Policy.parse(str(policy).replace(" -> ", "->"))
    assert untidy != policy
    assert untidy.formatted() == policy


def test_a_notebook_shows_the_rules_the_diagram_and_the_report(command, drives):
    hostile = Path("policy.pilot").read_text().replace("urban", "<script>")
    card = pilot.Policy.parse(hostile)._repr_html_()
    assert "&lt;script&gt;" in card
    assert "<script>" not in card
    diagram = ElementTree.fromstring(re.search("<svg.*</svg>", card, re.DOTALL)[0])
    assert {"OFF", "ON"} <= set(diagram.itertext())
    policy = pilot.Policy.read("policy.pilot")
    assert policy.rules["condition"].tolist() == [
        'road == "urban" and chance(0.5)',
        "x > 0.7 soft 0.02",
    ]
    command("report policy.pilot data.csv -o page.html")
    assert policy.report("data.csv").html == Path("page.html").read_text()
    report = policy.report(drives)
    inline = ElementTree.fromstring(report._repr_html_()).get("srcdoc")
    assert inline.split()[-1000:] == report.html.split()[-1000:]
    assert "%" in report.figures["states"].svg
    assert "%" not in "".join(diagram.itertext())


def test_policies_pickle_even_without_the_files_that_they_use(tmp_path, drives, sketch):
    learned = sketch.synthesize(drives)
    again = pickle.loads(pickle.dumps(learned))
    assert again == learned
    assert str(again.summary) == str(learned.summary)
    (tmp_path / "parts.pilot").write_text("fn high(v) = v > 0.7\n")
    text = 'actions A, B\ninput x\nuse "parts.pilot"\nrule A -> B when high(x)\n'
    policy = pilot.Policy.parse(text, tmp_path / "p.pilot")
    kept = pickle.dumps(policy)
    (tmp_path / "parts.pilot").unlink()
    assert np.array_equal(pickle.loads(kept).run(drives)["p_B"], policy.run(drives)["p_B"])
