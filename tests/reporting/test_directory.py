import pytest

from sparsecheck import InputError
from sparsecheck.reporting.directory import save
from tests.reporting.samples import check_report


def names(out):
    return {path.name for path in (out / "counterexamples").iterdir()}


def saved_counterexample(out):
    save(check_report("first"), out)
    (path,) = (out / "counterexamples").iterdir()
    return path


def test_a_run_removes_earlier_counterexamples_and_no_other_file(tmp_path):
    earlier = saved_counterexample(tmp_path)
    earlier.with_name("copy-" + earlier.name).write_bytes(earlier.read_bytes())
    earlier.with_name("mine.json").write_text("{}")
    earlier.with_name("folder.json").mkdir()
    second = check_report("second")
    save(second, tmp_path)
    new = second.results[0].counterexamples[0].filename
    assert names(tmp_path) == {new, "copy-" + earlier.name, "mine.json", "folder.json"}


def test_an_edited_counterexample_is_the_users(tmp_path):
    earlier = saved_counterexample(tmp_path)
    earlier.write_text(earlier.read_text().replace("first", "annotated"))
    save(check_report("second"), tmp_path)
    assert "annotated" in earlier.read_text()


def test_a_runs_own_inputs_are_kept(tmp_path, monkeypatch):
    earlier = saved_counterexample(tmp_path)
    monkeypatch.chdir(tmp_path)
    save(check_report("second"), tmp_path, keep=[earlier.relative_to(tmp_path)])
    assert earlier.exists()


@pytest.mark.parametrize("name", ["report.json", "report.md", "report.html", "junit.xml", "counterexamples"])
def test_a_foreign_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        save(check_report(), tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]
