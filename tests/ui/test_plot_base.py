from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from ui import theme
from ui.plots.card import PlotCard
from ui.plots.export import render_image
from ui.widgets import dialogs


def draw(plot):
    plot.axes("<b>Age</b>", "Risk", (0, 1), (0, 1), percent="y")
    plot.line([0, 1], [0.5, 0.5], name="<i>Model</i>")


def line_thickness(image, colour):
    down_the_middle = (image.pixelColor(image.width() // 2, y) for y in range(image.height()))
    return sum(pixel.name() == colour for pixel in down_the_middle)


@pytest.fixture
def card(window):
    made = PlotCard("Risk")
    window.open_page("welcome").body.addWidget(made)
    made.display(draw)
    return made


def test_a_scaled_image_has_lines_scaled_with_it(qapp):
    image = render_image(draw, size=(400, 300), scale=4)
    assert (image.width(), image.height()) == (1600, 1200)
    assert line_thickness(image, theme.LIGHT.series[0]) >= 7


def test_a_low_image_keeps_its_axis_label(qapp):
    heights = []
    render_image(lambda plot: heights.append(plot.height()), size=(400, 100))
    assert heights == [100]


def test_a_plot_follows_the_theme_but_exports_in_light(card, qapp, answers, tmp_path):
    theme.apply_theme(qapp, "dark")
    try:
        assert line_thickness(card.plot.grab().toImage(), theme.DARK.series[0])
        answers.save_file = tmp_path / "risk.png"
        card.export(dialogs.PNG, "png")
    finally:
        theme.apply_theme(qapp, "light")
    assert line_thickness(QImage(str(answers.save_file)), theme.LIGHT.series[0])


def test_a_drawing_keeps_users_text_as_text(card, answers, tmp_path):
    answers.save_file = tmp_path / "risk.svg"
    card.export(dialogs.SVG, "svg")
    words = {text.strip() for text in ElementTree.parse(answers.save_file).getroot().itertext()}
    assert {"<b>Age</b>", "<i>Model</i>", "100%"} <= words


def luminance(colour):
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(colours):
    inks = colours.text, colours.muted, colours.accent_text, colours.danger
    papers = colours.window, colours.surface, colours.sunken, colours.accent_soft
    pairs = [(ink, paper) for ink in inks for paper in papers] + [("#ffffff", colours.accent)]
    levels = "good", "warning", "danger"
    pairs += [(getattr(colours, level), getattr(colours, f"{level}_soft")) for level in levels]
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
