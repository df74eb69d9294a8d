import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QPushButton

from shm_desktop.gui.widgets.basics import choice
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.results import Table


def test_a_message_moves_no_button_and_review_lists_many_rows(user, demo):
    page = user.open(demo, "Review")
    user.wait_until_idle()

    def places():
        buttons = filter(QPushButton.isVisible, page.findChildren(QPushButton))
        return [each.mapTo(user.window, QPoint()) for each in buttons]

    before, banner = places(), user.window.banner
    banner.tell("A long warning. " * 40, "warning")
    user.wait(lambda: banner.height() >= banner.heightForWidth(banner.width()))
    assert places() == before
    middle = banner.dismiss.mapTo(user.window, banner.dismiss.rect().center())
    assert user.window.childAt(middle) is banner.dismiss
    assert page.table.viewport().height() // page.table.rowHeight(0) >= 18


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_highlighted_row_of_a_list_can_be_read(user, theme):
    user.window.preferences.set("theme", theme)
    box = choice("Rig", ["WWWWWWWW", "other"])
    box.setParent(user.window)
    box.show()
    box.showPopup()
    view = box.view()
    row = view.visualRect(view.model().index(0, 0)).adjusted(3, 3, -3, -3)
    grey = view.viewport().grab(row).toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    box.hidePopup()
    pixels = [grey.pixelColor(x, grey.height() // 2).red() for x in range(grey.width())]
    assert np.ptp(pixels) > 100


def test_a_long_table_sorts_filters_and_copies_rows_that_were_never_in_view(qtbot):
    view = TableView("Long")
    qtbot.addWidget(view)
    view.show()
    rows = [[f"k{n}", None if n == 7 else float(n % 1000)] for n in range(5000)]
    view.set_table(Table(key="t", title="", columns=["Key", "Value"], rows=rows))
    view.select_keys(["k4321"])
    view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    view.scrollToBottom()
    assert [view.model().index(n, 0).data() for n in (4998, 4999)] == ["k4999", "k7"]
    view.show_only({"k4321", "k12"})
    assert [view.model().index(n, 0).data() for n in range(2)] == ["k12", "k4321"]
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "k4321\t321"
