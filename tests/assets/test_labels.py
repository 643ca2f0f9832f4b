import numpy as np
import pypdfium2
import pytest
import zxingcpp

from relook.assets.label_sheets import Label, label_sheets
from relook.assets.label_stock import STOCKS
from relook.engine.identify import labels_in
from relook.photos import encode_jpeg, open_shots
from relook.platform.qr import subject_in
from tests.support.assets import imported
from tests.support.scenes import picture

PX_PER_MM = 150 / 25.4


def pages(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return [np.array(page.render(scale=150 / 72, grayscale=True).to_pil()) for page in document]


def peeled(page, stock, place):
    (left, top), (width, height) = stock.corner_mm(place), stock.label_mm
    x0, y0, x1, y1 = (round(PX_PER_MM * mm) for mm in (left, top, left + width, top + height))
    return page[y0:y1, x0:x1]


def scanned(image):
    return [subject_in(code.text) for code in zxingcpp.read_barcodes(image)]


@pytest.mark.parametrize(
    ("name", "margins_mm"),
    [("L7160", (7.2, 15.1)), ("L7163", (4.7, 15.1)), ("L7165", (4.7, 13)), ("5160", (4.8, 12.7)), ("5163", (4, 12.7))],
)
def test_each_label_scans_when_it_is_peeled_off_and_stays_clear_of_its_edges(name, margins_mm):
    stock = STOCKS[name]
    assert stock.corner_mm(0) == pytest.approx(margins_mm, abs=0.1)
    texts = [("Pump", "P-1", "North"), ("W" * 120, "M" * 64, "Site " * 24), ("Válvula <b>泵", "", ""), ("A", "A", "")]
    labels = [Label(f"{place:016x}", *texts[place % 4]) for place in range(stock.count)]
    first, second = pages(label_sheets(labels, stock, used=1))
    cut = [peeled(first, stock, place) for place in range(stock.count)] + [peeled(second, stock, 0)]
    assert [scanned(image) for image in cut] == [[], *([label.subject_id] for label in labels)]
    edge = round(1.5 * PX_PER_MM)
    assert all((image < 128).sum() == (image[edge:-edge, edge:-edge] < 128).sum() for image in cut)


def test_a_printed_label_names_its_asset_in_a_photo(relook):
    imported(relook, "name,site\nPump 10,North\nPump 2,North\nTank,South\n")
    capturer = relook.invite("North round", "capture", site="North")
    (page,) = pages(relook.file_of(capturer.post("/labels", {"stock": "5160"}), capturer))
    second, tenth = (subject["id"] for subject in capturer.items("/subjects"))
    assert [scanned(peeled(page, STOCKS["5160"], place)) for place in range(3)] == [[second], [tenth], []]

    photo, label = picture(1), peeled(page, STOCKS["5160"], 0)
    photo[20 : 20 + label.shape[0], 20 : 20 + label.shape[1]] = label[..., None]
    assert labels_in(open_shots(encode_jpeg(photo))[0]) == (second,)


@pytest.mark.parametrize(("order", "cause"), [({"q": "tank"}, "No asset matches"), ({"used": 21}, "only 21 labels")])
def test_an_order_that_would_print_nothing_says_why(relook, order, cause):
    relook.add_subject()
    assert cause in relook.finished(relook.post("/labels", order))["error"]
