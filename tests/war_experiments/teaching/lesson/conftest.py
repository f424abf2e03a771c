import pytest

from war_experiments.output.pages import fill_page


@pytest.fixture
def student(tmp_path):
    """A student alone with the saved lesson, on a phone."""
    from people import Student  # These need Playwright, which `make test` does not install.
    from tabs import browser_tabs

    file = tmp_path / "war.html"
    file.write_text(fill_page("teaching/lesson/lesson.html", room=""), "utf-8")
    with browser_tabs("chromium") as new_tab:
        (tab := new_tab(360, 640, has_touch=True, offline=True)).goto(file.as_uri())
        yield Student(tab)
