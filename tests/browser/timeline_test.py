"""The episodes: zooming, pointing, disagreements, thinning, and Back."""

import csv
import math
import random
import re

import pytest
from conftest import EXAMPLES, report_of, run
from PIL import Image
from selenium.webdriver import Keys

POLICY = """actions LOW, HIGH
label "l"
episode "e"
start LOW
input x [m]
rule LOW -> HIGH when x > 5
rule HIGH -> LOW when x < 5
"""


@pytest.fixture(scope="module")
def waves(tmp_path_factory):
    """Two episodes whose labels follow x but on four stretches, and one wild value."""
    rows = ["e,x,l"]
    for name, wrong in (("one", {100, 101, 102, 700, 999}), ("two", {0})):
        for t in range(1000):
            x = 1e9 if t == 150 else round(5 + 4 * math.sin(t / 20 + 0.01), 3)
            rows.append(
                f"{name},{'' if t == 300 else x},{'HIGH' if (x > 5) != (t in wrong) else 'LOW'}"
            )
    return report_of(tmp_path_factory.mktemp("waves"), POLICY, rows)


def test_pointing_at_single_frames_gives_what_the_data_and_run_give(reader, stop):
    with open(stop / "d.csv") as file:
        rows = list(csv.DictReader(file))
    command = f"pilot run '{EXAMPLES}/stop/truth.pilot' d.csv --mode policy"
    decided = list(csv.DictReader(run(stop, command).splitlines()))
    switch = next(t for t in range(10, 240) if decided[t]["rule"])
    reader.open(stop / "page.html")
    reader.go_to(switch)
    while reader.one("#zoom-in").is_enabled():
        reader.click("#zoom-in")
    first = int(reader.value("#pan"))
    assert first <= switch < first + 8
    for t in range(first, first + 8):
        reader.pointer_at((t - first + 0.5) / 8).perform()
        shown = reader.readout()
        assert shown["frame"] == t
        assert shown["label"].split()[0] == rows[t]["action"].upper()
        assert shown["rules alone"].split()[0] == decided[t]["action"]
        line = re.search(r"line \d+", decided[t]["rule"])
        assert (f"\nby the rule on {line[0]}" if line else "no rule fired") in shown["rules alone"]
        for name, column in (("speed", "speed(km/h)"), ("pedal", "pedal(%)"), ("time", "time(s)")):
            assert float(shown[name].split()[0]) == float(rows[t][column])
        assert shown["light"] == rows[t]["light"]


def test_dragging_and_keys_zoom_and_move(reader, waves):
    reader.open(waves)
    reader.pointer_at(0.5, reader.pointer_at(0.25).click_and_hold()).release().perform()
    assert int(reader.value("#pan")) == pytest.approx(250, abs=3)
    assert int(reader.one("#pan").get_property("max")) == pytest.approx(750, abs=4)
    reader.go_to(299)
    reader.one("#timeline > div").send_keys(Keys.ARROW_RIGHT)
    assert (reader.readout()["frame"], reader.readout()["x"]) == (300, "missing")
    reader.one("#timeline > div").send_keys("---")
    assert not reader.one("#zoom-out").is_enabled()


def test_disagreements_are_marked_and_stepped_through(reader, waves):
    reader.open(waves)
    assert reader.one("#timeline .disagreements").get_attribute("d").count("M") == 3
    met = []
    while reader.one("#later").is_enabled():
        reader.click("#later")
        met.append((reader.text("#timeline text").split()[0], reader.readout()["frame"]))
    assert met == [("one", 100), ("one", 700), ("one", 999), ("two", 0)]
    reader.click("#earlier")
    assert reader.text("#step") == "3 of 3 in this episode"


def test_a_trace_has_its_threshold_and_an_outlier_does_not_flatten_it(reader, waves):
    reader.open(waves)
    reader.click("#choices input")  # leaves only x
    assert "threshold 5 (line" in reader.text("#timeline svg")
    trace = reader.box("#timeline .trace")
    level = reader.box("#timeline .threshold")["y"]
    assert (level - trace["y"]) / trace["height"] == pytest.approx(0.5, abs=0.05)
    assert reader.one("#timeline .beyond").get_attribute("d").count("M") == 1
    reader.go_to(150)
    assert reader.readout()["x"] == "1000000000 m"


def test_600000_frames_lose_no_visit_and_say_what_is_left_out(reader, tmp_path):
    draw = random.Random(1).randrange
    visits = range(11_111, 600_000, 24_000)
    values = [[draw(4000) for _ in "abcd"] for _ in range(600_000)]
    rows = [
        f"{a},{b},{c},{d},{'LOW' if t not in visits else 'HIGH'}"
        for t, (a, b, c, d) in enumerate(values)
    ]
    policy = 'actions LOW, HIGH\nlabel "l"\nstart LOW\n' + "".join(
        f"input {name}\n" for name in "abcd"
    )
    page = report_of(
        tmp_path, policy + "rule LOW -> HIGH when a + b + c + d > 20000\n", ["a,b,c,d,l", *rows]
    )
    assert page.stat().st_size < 5_000_000
    reader.open(page)
    assert "frames are left out" in reader.text(".left-out")

    reader.one("#timeline path[fill-opacity='0.06']").screenshot(str(tmp_path / "lane.png"))
    lane = Image.open(tmp_path / "lane.png").convert("RGB")
    marks = "".join(
        "#" if lane.getpixel((x, 9))[0] > 200 > lane.getpixel((x, 9))[2] else " "
        for x in range(lane.width)
    )
    assert len(marks.split()) == len(visits) == 25

    reader.click("#later")
    assert (reader.readout()["frame"], reader.readout()["a"]) == (
        visits[0],
        str(values[visits[0]][0]),
    )
    bounded = 0
    for t in range(5000, 5006):
        reader.go_to(t)
        ends = [int(number) for number in re.findall(r"\d+", reader.readout()["a"])]
        assert ends[0] <= values[t][0] <= ends[-1]
        bounded += len(ends) == 2
    assert bounded > 0


def test_controls_and_figures_are_in_step_after_back(reader, stop, waves):
    def everything():
        controls = [reader.value(name) for name in ("#find", "#order", "#frame", "#pan")]
        boxes = [box.is_selected() for box in reader.all("#choices input")]
        return (
            controls,
            boxes,
            [reader.text(name) for name in ("#count", "#overview svg", "#timeline svg")],
        )

    reader.open(stop / "page.html")
    at_first = everything()
    reader.one("#find").send_keys("2")
    reader.one("#order").send_keys("Least")
    reader.click("#next")
    reader.click("#choices input")
    reader.go_to(77)
    reader.click("#zoom-in")
    chosen = everything()
    assert all(now != then for now, then in zip(chosen, at_first))
    assert reader.text("#count") == "9 to 12 of 12"

    reader.driver.get(waves.as_uri())
    reader.driver.back()
    reader.wait_for_page()
    assert everything() == chosen
    reader.driver.refresh()
    reader.wait_for_page()
    assert everything() == chosen
    reader.click("#overview [data-episode]")
    assert everything() != chosen
    reader.driver.back()
    reader.until(lambda: everything() == chosen)


def test_any_episode_shows_predicted_against_recorded_gaze_over_the_scene(reader, tmp_path):
    policy = """actions A
episode "e"
input goal [px]
output gaze_x [px]
output gaze_y [px]
observe A: gaze_x ~ normal(goal, 5)
observe A: gaze_y ~ normal(100, 5)
"""
    rows = [f"{e},{60 * e},{60 * e + t % 3},{300 + t % 2}" for e in range(1, 13) for t in range(40)]
    Image.new("RGB", (800, 400), "green").save(tmp_path / "scene.jpg")
    reader.open(report_of(tmp_path, policy, ["e,goal,gaze_x,gaze_y", *rows], "--scene scene.jpg"))
    for episode in (11, 7):
        reader.one("#find").clear()
        reader.one("#find").send_keys(str(episode))
        scene = reader.box("#points .backdrop")
        for selector, y in (("#points .predicted", 100), ("#points .recorded", 300)):
            box = reader.box(selector)
            scale = 800 / scene["width"]
            assert (box["x"] + box["width"] / 2 - scene["x"]) * scale == pytest.approx(
                60 * episode, abs=12
            )
            assert (box["y"] + box["height"] / 2 - scene["y"]) * scale == pytest.approx(y, abs=12)
