import asyncio
import csv
import json
import signal
import threading
from pathlib import Path

import grpc
import pytest
from commands import mavex, start
from PIL import Image
from stand_in import StatusError, echo, serving

from mavex import AsyncClient, MavexError, UnavailableError
from mavex.predict.run import Tally, predict
from mavex.storage.home import Home

WORDS = "no None NA 007 1990 cat dog owl".split()


@pytest.fixture
def table(tmp_path):
    Image.new("RGB", (3, 2)).save(tmp_path / "a.png")
    rows = "".join(f"{number:02},a.png,Is it {word}?\n" for number, word in enumerate(WORDS))
    (path := tmp_path / "asked.csv").write_text("id,image,question\n" + rows)
    return path


@pytest.fixture(params=["out.csv", "out.jsonl"])
def output(tmp_path, request):
    return tmp_path / request.param


def run(server, table, output):
    async def whole():
        async with AsyncClient(server.url) as client:
            return await predict(client, table, output, 3)

    return asyncio.run(whole())


def column(output, name):
    with output.open(newline="") as file:
        return [row[name] or "" for row in (csv.DictReader(file) if output.suffix == ".csv" else map(json.loads, file))]


def test_a_bad_row_gets_its_own_error_and_is_asked_again_once_mended(table, output):
    (table.parent / "b.png").write_text("no photo")
    bad = ["b.png,Is it fox?", "gone.png,Why?", "a.png,", ",Why?", "a.png,Red, or blue?", "a.png," + "x" * 200_000]
    table.write_text(table.read_text().replace("\n02,", "".join(f"\n,{row}" for row in bad) + "\n02,"))
    with serving() as server:
        assert run(server, table, output) == Tally(answered=8, failed=6)
        assert column(output, "answer") == WORDS[:2] + [""] * 6 + WORDS[2:]
        causes = ["not a JPEG", "gone.png: No such", "question is empty", "no image", "more cells", "limit is 1,000"]
        for number, (error, cause) in enumerate(zip(column(output, "error")[2:], causes, strict=False), 4):
            assert error.startswith(f"row {number}: ")
            assert cause in error

        Image.new("RGB", (1, 1)).save(table.parent / "b.png")
        server.asked.clear()
        assert run(server, table, output) == Tally(answered=1, failed=5, kept=8)
    assert server.asked == ["Is it fox?"]
    assert column(output, "answer") == [*WORDS[:2], "fox", *[""] * 5, *WORDS[2:]]
    assert {path.name for path in table.parent.iterdir()} == {"a.png", "b.png", table.name, output.name}


def test_a_server_that_goes_away_stops_the_run_and_the_next_goes_on(table, output):
    def failing(question, *rest):
        if "cat" in question:
            raise StatusError(grpc.StatusCode.UNAVAILABLE, "stopping")
        return echo(question, *rest)

    with serving(failing) as server, pytest.raises(UnavailableError, match="run again to resume"):
        run(server, table, output)
    assert column(output, "answer") == WORDS[:5]
    output.write_bytes(output.read_bytes()[:-9])  # as if it was killed within a line
    with serving() as server:
        assert run(server, table, output) == Tally(answered=4, kept=4)
        assert run(server, table, output) == Tally(kept=8)
    assert len(server.asked) == 4
    assert (column(output, "answer"), column(output, "id")[7]) == (WORDS, "07")


def test_overload_is_waited_out_and_a_servers_failure_on_one_row_stays_there(table, output):
    def busy(question, *rest):
        if server.asked.count(question) == 1:
            raise StatusError(grpc.StatusCode.UNAVAILABLE, "Exceeds maximum queue size")
        if "dog" in question:
            raise StatusError(grpc.StatusCode.INTERNAL, "a bug")
        return echo(question, *rest)

    with serving(busy) as server, pytest.raises(MavexError, match="the server failed on 1 row"):
        run(server, table, output)
    assert [bool(error) for error in column(output, "error")] == [word == "dog" for word in WORDS]
    assert column(output, "error")[6].endswith("failed: a bug")


def test_a_file_with_other_content_is_never_written_to(table, output):
    with serving() as server:
        run(server, table, output)
        others = [output.read_bytes(), b"my,notes\n1,2\n", b'{"id": "no line end"}']
        table.write_text(table.read_text().replace("owl", "bat"))
        for content in others:
            output.write_bytes(content)
            with pytest.raises(MavexError, match="choose another --output"):
                run(server, table, output)
            assert output.read_bytes() == content
        with pytest.raises(MavexError, match="must not be the input"):
            run(server, table, table)


def test_text_stays_text_in_a_spreadsheet(table, tmp_path):
    rows = [{"id": "@A1", "question": "=SUM(1) +2?"}, {"id": -5, "question": "Is it;=1\r\nor -1?"}]
    lines = [json.dumps(row | {"image": "a.png"}) for row in rows]
    (table := table.with_suffix(".jsonl")).write_text("\n".join([*lines, "{oops"]))
    with serving() as server:
        assert run(server, table, output := tmp_path / "out.csv") == Tally(answered=2, failed=1)
        assert run(server, table, output).kept == 2
    assert [column(output, name) for name in ("id", "question", "answer")] == [
        ["'@A1", "-5", ""],
        ["'=SUM(1) +2?", "Is it;'=1 or -1?", ""],
        ["'+2", "-1", ""],
    ]


def test_ctrl_c_stops_the_command_at_once_and_a_second_writer_is_refused(table, tmp_path):
    reached, released, output = threading.Event(), threading.Event(), tmp_path / "out.csv"

    def slow(question, *rest):
        if "cat" in question:
            reached.set()
            released.wait(120)
        return echo(question, *rest)

    with serving(slow) as server:
        arguments = ["predict", table, "--output", output, "--url", server.url, "--concurrency", 1, "--json"]
        with start(Home(tmp_path), *arguments) as process:
            try:
                assert reached.wait(60)
                with pytest.raises(MavexError, match="another run is writing"):
                    run(server, table, output)
                process.send_signal(signal.SIGINT)
                assert process.communicate(timeout=30)[1].endswith("mavex: stopped; finished work is kept\n")
            finally:
                released.set()
        assert json.loads(mavex(Home(tmp_path), *arguments).stdout) == {"answered": 3, "failed": 0, "kept": 5}


def test_rows_that_differ_only_in_their_candidates_need_ids(tmp_path):
    (table := tmp_path / "asked.csv").write_text("image,question,candidates\na.png,Why?,red|blue\na.png,Why?,up|down\n")
    said = mavex(Home(tmp_path), "predict", table, "--output", tmp_path / "out.csv", expect=1).stderr
    assert "row 2 and row 3 differ only in item or candidates" in said


def test_a_fault_of_the_server_fails_the_command_and_a_restart_is_waited_out(table, tmp_path):
    faults = [StatusError(grpc.StatusCode.UNAVAILABLE, "the server is restarting")] * 6
    faults.append(StatusError(grpc.StatusCode.INTERNAL, "broken"))

    def failing(question, *rest):
        if "cat" in question and faults:
            raise faults.pop(0)
        return echo(question, *rest)

    with serving(failing) as server:
        with pytest.raises(MavexError, match="the server failed on 1 row"):
            run(server, table, output := tmp_path / "out.csv")
        assert run(server, table, output) == Tally(answered=1, kept=7)


def test_a_full_disk_names_the_output(table, tmp_path, monkeypatch):
    monkeypatch.setattr("mavex.predict.output.write_file", lambda _, content: Path("/dev/full").write_bytes(content))
    with serving() as server, pytest.raises(MavexError, match=r"cannot write .*out\.csv: No space left"):
        run(server, table, tmp_path / "out.csv")
