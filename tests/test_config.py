import pytest

from symbolic.config import Project, find_project
from symbolic.errors import InputError


def settle(folder, settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").write_text(settings, encoding="utf-8")


def test_the_nearest_table_above_a_document_holds(tmp_path):
    settle(tmp_path, "\ufeff[tool.symbolic]\ngiven = ['a > 0']\nmacros = ['m.tex']\nexclude = ['x/']\ntimeout = 5")
    settle(tmp_path / "code", "[project]\nname = 'other'")
    (tmp_path / "m.tex").touch()
    assert find_project(tmp_path / "code") == Project(tmp_path, ("a > 0",), (tmp_path / "m.tex",), ("x/",), 5)


def test_the_search_ends_at_the_top_of_a_repository(tmp_path):
    settle(tmp_path, "[tool.symbolic]\ngiven = ['a > 0']")
    (tmp_path / "clone" / ".git").mkdir(parents=True)
    assert find_project(tmp_path / "clone") == Project()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("givens = []", "no setting 'givens'; it takes given"),
        ("given = 'a > 0'", "given must be a list of strings"),
        ("exclude = [1]", "exclude must be a list of strings"),
        ("timeout = nan", "timeout must be a number of seconds"),
        ("timeout = true", "timeout must be a number of seconds"),
        ("macros = ['missing.tex']", "'missing.tex' is not a file inside"),
        ("macros = ['../outside.tex']", "is not a file inside the project"),
        ("macros = ['link.tex']", "is not a file inside the project"),
        (r'given = ["\sigma > 0"]', "pyproject.toml: .*line 2"),
    ],
)
def test_bad_settings_are_named(tmp_path, settings, message):
    settle(tmp_path / "project", f"[tool.symbolic]\n{settings}")
    (tmp_path / "outside.tex").touch()
    (tmp_path / "project" / "link.tex").symlink_to(tmp_path / "outside.tex")
    with pytest.raises(InputError, match=message):
        find_project(tmp_path / "project")
