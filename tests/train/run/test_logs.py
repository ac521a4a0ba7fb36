"""A run's logs, which people open, edit and delete while it goes on."""

import shutil
from pathlib import Path

import pytest
from support.run_folders import logged
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from paizhuo.train import RunFolder
from paizhuo.train.run.logs import CsvLog, TensorBoardLog


def test_the_logs_hold_the_games_statistics_and_the_evaluations(tiny_run):
    rows = logged(tiny_run)
    assert [(row["update"], row["decisions"]) for row in rows] == [("1", "128"), ("2", "256")]
    assert {"play/solo", "play/counter", "play/call_A", "play/call_2", "learn/entropy"} <= set(
        rows[0]
    )
    last = rows[-1]
    assert (
        float(last["vs_random/low"]) < float(last["vs_random/mean"]) < float(last["vs_random/high"])
    )
    (event,) = EventAccumulator(str(tiny_run / "tensorboard")).Reload().Scalars("vs_heuristic/mean")
    assert (event.step, event.value) == (256, pytest.approx(float(last["vs_heuristic/mean"])))
    config = RunFolder(tiny_run).saved_config()
    assert config.rules == {"two_bombs": False} and config.precision != "auto"


def updates_logged(folder):
    return [int(row["update"]) for row in logged(Path(folder))]


def row(update):
    return {"update": update, "decisions": 10 * update}


def test_rows_come_back_that_a_spreadsheet_saved_over_or_that_were_deleted(tmp_path):
    folder = RunFolder(tmp_path)
    log = CsvLog(folder, ["update", "decisions"], 0)
    log.add(row(1))
    log.add(row(2))
    folder.metrics.write_text("\ufeffnote,decisions,update\ngood,10,1", encoding="utf-8")
    log.add(row(3))
    rows = [tuple(each.values()) for each in logged(tmp_path)]
    assert rows == [("good", "10", "1"), ("", "20", "2"), ("", "30", "3")]
    folder.metrics.unlink()
    log.add(row(4))
    assert updates_logged(tmp_path) == [1, 2, 3, 4]
    folder.metrics.unlink()
    CsvLog(folder, ["update", "decisions"], 2).add({"update": 3, "decisions": 31})
    folder.metrics.unlink()
    CsvLog(folder, ["update", "decisions"], 3)
    assert [each["decisions"] for each in logged(tmp_path)] == ["10", "20", "31"]


@pytest.mark.parametrize("spoilt", [b"update;decisions\n1;10\n", "update,备注\n1,好".encode("gbk")])
def test_a_table_that_cannot_be_read_is_kept_beside_a_new_one(tmp_path, spoilt):
    CsvLog(folder := RunFolder(tmp_path), ["update", "decisions"], 0).add(row(1))
    folder.metrics.write_bytes(spoilt)
    CsvLog(folder, ["update", "decisions"], 1).add(row(2))
    assert updates_logged(tmp_path) == [1, 2]
    assert (tmp_path / "metrics-1.csv").read_bytes() == spoilt


def test_tensorboard_goes_on_after_its_folder_is_deleted(tmp_path):
    log = TensorBoardLog(folder := RunFolder(tmp_path), 0)
    shutil.rmtree(folder.tensorboard)
    log.add(row(1))
    assert len(EventAccumulator(str(folder.tensorboard)).Reload().Scalars("update")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "update,decisions,loss,score\r\n1,10,0.5\r\n2,20,0.4,7\r\n",
        "\ufeffupdate, decisions, loss, score\n1,10,0.5\n \n2,20,0.4,7",
        'update,decisions,loss,score\n1,1E+01,0.5,,"my, note"\n2.00,20,0.4,7\n,,,\n',
        "update,decisions,loss,score\n1,10,0.5\n2,20,0.4,7\n3,30,0.1\n4,4",
        "update,decisions,loss,score\n1,10,0.5\n2,20,0.4,7\n1",
    ],
)
def test_resuming_keeps_the_rows_that_a_spreadsheet_saved(tmp_path, text):
    (folder := RunFolder(tmp_path)).metrics.write_bytes(text.encode())
    log = CsvLog(folder, ["update", "decisions", "loss", "score", "new"], 2)
    log.add({"update": 3, "decisions": 30, "loss": 0.3})
    shutil.move(shutil.copy(folder.metrics, tmp_path / "saved"), folder.metrics)
    log.add({"update": 4, "decisions": 40, "new": 0.25})
    assert [(row["loss"], row["score"], row["new"]) for row in logged(tmp_path)] == [
        ("0.5", "", ""),
        ("0.4", "7", ""),
        ("0.3", "", ""),
        ("", "", "0.25"),
    ]
    assert ("my, note" in folder.metrics.read_text()) == ("my, note" in text)
