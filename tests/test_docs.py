"""The examples in the README and the manual run, and the public names are all documented."""

import re
from pathlib import Path

import pytest

import tritrain

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = {
    page.name: EXAMPLE.findall(page.read_text(encoding="utf-8"))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


@pytest.mark.parametrize("page", [name for name, examples in PAGES.items() if examples])
def test_examples_run(page, command):
    namespace = {}
    for language, code in PAGES[page]:
        if language == "python":
            exec(code, namespace)
        for line in re.findall(r"^\$ tritrain (.*)", code, re.MULTILINE):
            run = command(line)
            assert run.status == 0, run.err


@pytest.mark.parametrize("name", tritrain.__all__)
def test_a_public_name_is_in_the_reference(name):
    home = getattr(tritrain, name).__module__
    assert f"::: {home}.{name}\n" in (ROOT / "docs/api.md").read_text()
