"""Writing files and output beside other processes, and under Windows' rules."""

import errno
import io
import os
import sys
from pathlib import Path

import pytest

from paizhuo import envs
from paizhuo.app.common import records, streams
from paizhuo.envs.system import files
from paizhuo.envs.system.locks import claimed_folder


def denied(*_, **__):
    raise PermissionError(errno.EACCES, "Permission denied")


def test_a_save_waits_for_a_reader_to_let_go(tmp_path, monkeypatch):
    (file := tmp_path / "weights").write_text("old")
    monkeypatch.setattr(Path, "replace", denied)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    with pytest.raises(PermissionError, match="weights'"):
        files.write_whole(file, "new")
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]
    monkeypatch.setattr(files.time, "sleep", lambda _: monkeypatch.undo())
    files.write_whole(file, "new")
    assert file.read_text() == "new" and list(tmp_path.iterdir()) == [file]


def test_a_denied_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []
    for owner, name in [(os, "open"), (Path, "mkdir"), (Path, "open")]:
        monkeypatch.setattr(owner, name, lambda path, *_, **__: denied(tries.append(path)))
    with pytest.raises(envs.InputError, match="Permission denied"):
        files.check_writable(tmp_path)
    assert len(tries) == 1


def test_checking_a_folder_makes_none_that_another_process_could_be_using(tmp_path, monkeypatch):
    seen, write = [], Path.write_bytes

    def watched(path, data):
        seen.append((tmp_path / "runs").exists())
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", watched)
    files.check_writable(tmp_path / "runs" / "mine")
    with pytest.raises(envs.InputError, match="cannot save"):
        files.check_writable(tmp_path / "runs" / ("x" * 300))
    assert seen == [False] and not list(tmp_path.iterdir())


def test_a_check_that_was_killed_leaves_a_folder_free_for_results(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files.shutil, "rmtree", lambda *_, **__: None)
        files.check_writable(tmp_path)
    assert list(tmp_path.iterdir())
    with claimed_folder(tmp_path) as folder:
        assert folder == tmp_path
    (mine := tmp_path / "notes.partial").touch()
    assert files.contents(tmp_path) == {mine}


def test_two_writers_of_new_records_take_different_names(tmp_path, monkeypatch):
    def overtaken(record, path):
        monkeypatch.setattr(records, "save_record", envs.save_record)
        records.save_new_record({"by": "second"}, "deal")
        envs.save_record(record, path)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(records, "save_record", overtaken)
    records.save_new_record({"by": "first"}, "deal")
    monkeypatch.setattr(records, "save_record", denied)
    with pytest.raises(PermissionError):
        records.save_new_record({"by": "third"}, "deal")
    assert sorted(envs.load_record(each)["by"] for each in tmp_path.iterdir()) == [
        "first",
        "second",
    ]


@pytest.mark.parametrize("failing", ["write", "flush"])
def test_windows_closed_pipe_ends_a_command_quietly(monkeypatch, failing):
    def invalid(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.StringIO())
    monkeypatch.setattr(streams, "_discard", lambda _: None)
    with pytest.raises(OSError, match="Invalid argument"), streams.safe_streams():
        invalid()  # as a bad file name would
    monkeypatch.setattr(sys.stdout, failing, invalid)
    with pytest.raises(SystemExit) as stopped, streams.safe_streams():
        print("result")
    assert stopped.value.code == streams.CLOSED_PIPE
