"""`mavex data fetch` against a local server that holds the starter set under the public files' addresses."""

import gzip
import io
import json
import signal
import tarfile
import threading
import zipfile

import pytest
from commands import mavex, start
from werkzeug import Request, Response
from werkzeug.serving import make_server

from mavex.api.errors import MavexError
from mavex.data import fetch
from mavex.data.fetch import Fetched, fetch_data
from mavex.storage.home import Home
from mavex.training.check import check_folder

ARTICLES = f"{fetch.WIKIPEDIA}.simple/train-00000-of-00001.parquet"
TEST_PHOTO = 7


def publish(starter):
    """OK-VQA gets a training question, and each split of A-OKVQA gets one about a test photo."""
    files = {f"{fetch.COCO}/{path.parent.name}/{path.name}": path.read_bytes() for path in starter.glob("*/images/*/*")}
    files[f"{fetch.COCO}/train2014/COCO_train2014_{0:012}.jpg"] = files[f"{fetch.COCO}/train2017/{0:012}.jpg"]
    tables = {path.name: path.read_text() for path in starter.glob("okvqa/*.json")}
    asked = {"question_id": 99, "image_id": 0, "question": "What is this?"}
    tables["OpenEnded_mscoco_train2014_questions.json"] = json.dumps({"questions": [asked]})
    labelled = {"question_id": 99, "answers": [{"answer": "coffe", "raw_answer": "coffee"}]}
    tables["mscoco_train2014_annotations.json"] = json.dumps({"annotations": [labelled]})
    for name, table in tables.items():
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(name, table)
        files[f"{fetch.OKVQA}/{name}.zip"] = packed.getvalue()
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for path in starter.glob("aokvqa/*.json"):
            leak = asked | {"question_id": path.name, "image_id": TEST_PHOTO, "direct_answers": ["leak"]}
            path.write_text(json.dumps([*json.loads(path.read_text()), leak]))
            archive.add(path, f"./{path.name}")
    return files | {
        fetch.AOKVQA: packed.getvalue(),
        fetch.CONCEPTNET: gzip.compress((starter / "conceptnet/starter.csv").read_bytes()),
        ARTICLES: (starter / "wikipedia/starter.parquet").read_bytes(),
    }


class Mirror:
    def __init__(self, files):
        self.files, self.ranges, self.cut_after = files, [], None
        self.stalls, self.stalled, self.released = None, threading.Event(), threading.Event()

    @Request.application
    def __call__(self, request):
        self.ranges.append(request.headers.get("Range"))
        if request.path[1:] == self.stalls:
            self.stalled.set()
            self.released.wait()
        if (content := self.files.get(request.path[1:])) is None:
            return Response(status=404)
        response = Response(content, mimetype="text/html" if content.startswith(b"<html") else "application/x-file")
        response.add_etag()
        response.make_conditional(request, accept_ranges=True, complete_length=len(content))
        response.response = [b"".join(response.response)[: self.cut_after]]
        return response


@pytest.fixture
def mirror(starter, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = make_server("127.0.0.1", 0, mirror := Mirror(publish(starter)), threaded=True)
    mirror.url = f"http://127.0.0.1:{server.port}"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield mirror
    mirror.released.set()
    server.shutdown()


def test_a_fetched_folder_is_valid_and_has_no_question_about_a_test_photo(mirror, tmp_path):
    said = mavex(Home(tmp_path), "data", "fetch", data := tmp_path / "new", "--mirror", mirror.url, "--json").stdout
    assert json.loads(said) == {"files": len(mirror.files), "left_out": 2}
    assert len(mirror.ranges) == len(mirror.files)
    check = check_folder(data, tmp_path / "docs")
    assert (check.problems, check.questions) == ([], {"train": 9, "calibration": 6, "test": 3})
    assert (set(check.knowledge), check.knowledge["solved"]) == ({"wikipedia", "conceptnet", "solved"}, 9)
    assert fetch_data(data, ["okvqa", "aokvqa", "conceptnet", "wikipedia"], mirror=mirror.url) == Fetched()
    assert len(mirror.ranges) == len(mirror.files)


def test_ctrl_c_ends_a_stalled_fetch_and_the_next_one_finishes_it(mirror, tmp_path):
    mirror.stalls = f"{fetch.COCO}/val2017/{5:012}.jpg"
    with start(Home(tmp_path), "data", "fetch", data := tmp_path / "new", "--mirror", mirror.url) as process:
        try:
            assert mirror.stalled.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[1].endswith("mavex: stopped; finished work is kept\n")
        finally:
            process.kill()
    mirror.stalls = None
    fetch_data(data, ["okvqa", "aokvqa", "conceptnet"], mirror=mirror.url)
    assert check_folder(data, tmp_path / "docs").problems == []


@pytest.mark.parametrize("changed", [False, True])
def test_a_broken_download_goes_on_where_it_stopped_unless_the_file_has_changed(mirror, tmp_path, changed):
    mirror.files[ARTICLES], mirror.cut_after = bytes(range(256)) * 4000, 100_000
    with pytest.raises(MavexError, match="run again to resume"):
        fetch_data(tmp_path, ["wikipedia"], mirror=mirror.url)
    assert not list(tmp_path.glob("wikipedia/[!.]*"))
    mirror.files[ARTICLES], mirror.cut_after = mirror.files[ARTICLES][:: -1 if changed else 1], None
    fetch_data(tmp_path, ["wikipedia"], mirror=mirror.url)
    assert [path.read_bytes() == mirror.files[ARTICLES] for path in (tmp_path / "wikipedia").iterdir()] == [True]
    assert int(mirror.ranges[-1].strip("bytes=-")) > 200_000


@pytest.mark.parametrize(
    ("address", "content", "message"),
    [
        (fetch.AOKVQA, b"damaged", "is damaged or lacks aokvqa_v1p0_train.json"),
        (f"{fetch.COCO}/val2017/{5:012}.jpg", None, r"5\.jpg \(HTTP 404\)"),
        (f"{fetch.COCO}/val2017/{5:012}.jpg", b"<html>Log in", "gave a web page"),
    ],
)
def test_a_bad_file_is_named_and_fetched_again_by_the_next_run(mirror, tmp_path, address, content, message):
    good, mirror.files[address] = mirror.files[address], content
    with pytest.raises(MavexError, match=message):
        fetch_data(data := tmp_path / "new", ["aokvqa"], mirror=mirror.url)
    mirror.files[address] = good
    fetch_data(data, ["aokvqa"], mirror=mirror.url)
    assert len(list(data.glob("aokvqa/images/*/*"))) == 7
