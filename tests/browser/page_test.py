"""The page on paper, on a phone and in the dark, its saved figures, and users' text."""

import base64
import re
from xml.etree import ElementTree

import pytest
from conftest import report_of, run
from PIL import Image

ACTIONS = [f"LOOKING_AT_THE_{'VERY_' * 8}DISTANT_MIRROR_{i}" for i in range(14)]
EPISODE = "Fahrt_über_die_Brücke_運転_" * 6 + "</script><img src=x onerror=alert(1)>&amp;"
COLUMN = "distance_to_the_vehicle_ahead_" * 4 + "end"

# Texts of a figure that reach beyond it.
CUT_TEXTS = """
return [...document.querySelectorAll('svg text')].filter(text => {
  const [own, all] = [text, text.ownerSVGElement].map(one => one.getBoundingClientRect());
  return own.left < all.left - 1 || own.right > all.right + 1 || own.top < all.top - 1 || own.bottom > all.bottom + 1;
}).map(text => text.textContent)"""


@pytest.fixture(scope="module", params=[3, 14])
def wordy(request, tmp_path_factory):
    """Long and hostile names, with few actions and with too many for a ring."""
    actions = ACTIONS[: request.param]
    policy = f'actions {", ".join(actions)}\nlabel "l"\nepisode "e"\ninput {COLUMN}\n'
    for action, following in zip(actions, actions[1:] + actions[:1]):
        policy += f"rule {action} -> {following} when {COLUMN} > 3.5\n"
    rows = [
        f"{EPISODE}{t // 100},{t % 5},{actions[(t + 1) // 5 % len(actions)]}" for t in range(300)
    ]
    return report_of(tmp_path_factory.mktemp("wordy"), policy, [f"e,{COLUMN},l", *rows])


def printed(reader, folder):
    pdf = reader.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
    (folder / "page.pdf").write_bytes(base64.b64decode(pdf["data"]))
    assert "(A4)" in run(folder, "pdfinfo page.pdf")
    return run(folder, "pdftotext -raw page.pdf -")


def test_it_prints_every_episode_and_table_whatever_the_screen_shows(reader, stop, tmp_path):
    reader.open(stop / "page.html", scheme="dark")
    reader.one("#find").send_keys("17")
    cells = reader.script(
        "return [...document.querySelectorAll('td:last-child')].map(td => td.innerText)"
    )
    text = printed(reader, tmp_path)
    assert set(re.findall(r"(\d+) · 250 frames", text)) == {str(trip) for trip in range(1, 31)}
    letters = "".join(text.split())
    assert len(cells) > 50
    assert [cell for cell in cells if "".join(cell.split()) not in letters] == []
    run(tmp_path, "pdftoppm -r 20 -png -singlefile page.pdf first")
    assert Image.open(tmp_path / "first.png").convert("L").resize((1, 1)).getpixel((0, 0)) > 200
    assert reader.text("#count") == "1 to 1 of 1"


def test_it_says_when_not_every_episode_is_printed(reader, tmp_path):
    reader.open(
        report_of(tmp_path, 'actions A\nepisode "e"\n', ["e", *(str(t // 2) for t in range(4002))])
    )
    reader.script("dispatchEvent(new Event('beforeprint'))")
    assert "first 2,000 of 2,001 episodes" in reader.text("#printed p")
    assert len(reader.all("#printed [data-episode]")) == 2000


def test_nothing_is_wider_than_a_sheet(reader, wordy):
    reader.open(wordy, width=688)  # A4 less its margins
    reader.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    reader.script("dispatchEvent(new Event('beforeprint'))")
    right = reader.script(
        "return Math.max(...[...document.querySelectorAll('table, svg')].map(one => one.getBoundingClientRect().right))"
    )
    assert right <= 689


@pytest.mark.parametrize("width", [360, 1200])
def test_no_name_is_cut_and_text_stays_text(reader, wordy, width):
    reader.open(wordy, width)
    assert reader.script("return document.documentElement.scrollWidth") <= width
    assert reader.script(CUT_TEXTS) == []
    assert reader.all("img") == []
    for figure in ("states", "confusion", "timeline", "episodes", "durations-3"):
        assert ACTIONS[2] in reader.text(f"[data-name={figure}] svg")
    for figure in ("timeline", "episodes", "groups"):
        assert EPISODE in reader.text(f"[data-name={figure}] svg")
    for figure in ("timeline", "rule-5-1"):
        assert COLUMN in reader.text(f"[data-name={figure}] svg")


def test_figures_can_be_read_on_a_phone(reader, stop):
    reader.open(stop / "page.html", 360)
    assert reader.script("return document.documentElement.scrollWidth") <= 360
    assert reader.script(CUT_TEXTS) == []
    sizes = "return [...document.querySelectorAll('svg text')].map(t => t.getAttribute('font-size') * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b))"
    assert min(reader.script(sizes)) >= 7.5


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_stands_out_from_the_ground(reader, stop, scheme):
    def brightness(colour):
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    def shades(selector, part):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => getComputedStyle(one)[arguments[1]])"
        return [brightness(colour) for colour in reader.script(script, selector, part)]

    reader.open(stop / "page.html", scheme=scheme)
    grounds = shades("body, pre, #readout, #find", "backgroundColor") + shades(".paper", "fill")
    inks = shades("p, td, dd, a, button", "color") + shades("svg text", "fill")
    dark, light = (grounds, inks) if scheme == "dark" else (inks, grounds)
    assert max(dark) + 100 < min(light)


def test_every_figure_saves_as_svg_that_another_program_draws(reader, stop, tmp_path):
    reader.open(stop / "page.html", scheme="dark")
    reader.driver.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)}
    )
    names = reader.script(
        "return [...document.querySelectorAll('svg')].map(svg => svg.closest('figure').dataset.name)"
    )
    assert {"states", "rule-19-1", "trace", "episodes", "timeline"} <= set(names)
    for name in names:
        reader.click(f"[data-name={name}] .save")
        reader.until((tmp_path / f"{name}.svg").exists)
        words = "".join(ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext())
        assert words == reader.text(f"[data-name={name}] svg")
        run(tmp_path, f"rsvg-convert {name}.svg -o {name}.png")
        picture = Image.open(tmp_path / f"{name}.png").convert("L")
        assert picture.getpixel((0, 0)) == 255
        assert picture.getextrema()[0] < 100
