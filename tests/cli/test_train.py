import json

from tests.cli.test_diagnose import answers, wintriage
from wintriage.shipped import training_data_folder


def correction(name):
    body = f"```\nC:\\src>build.cmd\nerror: asset pack {name} is sealed by the gatekeeper\n```"
    expected = {"failure_class": "access-denied", "platform": "windows"}
    return {"title": "Cannot build on Windows", "body": body, "expected": expected}


def test_adapting_to_corrections_teaches_a_new_message(tmp_path):
    rows = [json.dumps(correction(name)) for name in ("red", "green", "blue", "grey", "pink")]
    (tmp_path / "corrections.jsonl").write_text("\n".join(rows))
    (tmp_path / "new.json").write_text(json.dumps(correction("teal") | {"number": 1}))

    def diagnosed(**environment):
        done = wintriage("diagnose", "--json", "new.json", cwd=tmp_path, **environment)
        return answers(done)[0]["failure_class"]

    done = wintriage("train", "--corrections", "corrections.jsonl", cwd=tmp_path)
    row = next(line for line in done.stdout.decode().splitlines() if "class_accuracy" in line)
    assert [cell.strip() for cell in row.split("|")[2:4]] == ["0.000", "1.000"]
    assert diagnosed() != "access-denied"
    assert diagnosed(WINTRIAGE_MODEL="adapted.joblib") == "access-denied"


def test_training_needs_no_corpus_and_its_model_can_be_evaluated(tmp_path):
    assert wintriage("train", "-o", "own.joblib", cwd=tmp_path).returncode == 0
    lab = training_data_folder() / "lab" / "logs.jsonl"
    (report,) = answers(
        wintriage("evaluate", "--json", lab, cwd=tmp_path, WINTRIAGE_MODEL="own.joblib")
    )
    assert report["sets"]["lab"]["cases"] == len(lab.read_text("utf-8").splitlines())
    assert report["sets"]["lab"]["class_accuracy"] > 0.9


def test_a_wrong_label_lowers_the_figures_and_shows_in_the_tables(tmp_path):
    row = correction("red") | {"body": "a.obj : error LNK2019: unresolved external symbol mix"}
    (tmp_path / "mine.jsonl").write_text(json.dumps(row))
    shown = wintriage("evaluate", "mine.jsonl", cwd=tmp_path).stdout.decode()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in shown.splitlines()]
    assert ["class_accuracy", "0.000"] in rows
    confused = next(row for row in rows if row[:1] == ["2 access-denied"])
    assert confused.index("1") == 16  # link-error
