import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from commands import mavex, start
from stand_in import serving

from mavex.api.errors import DISK_FULL, MavexError
from mavex.core.sample_photos import starter_photo
from mavex.method.config import load_config
from mavex.release.deployment import Identity
from mavex.storage.home import Home
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server


def test_a_config_file_goes_on_top_of_the_preset(tmp_path):
    (path := tmp_path / "config.yaml").write_bytes("\ufefftraining:\r\n  learning_rate: 1e-3\r\n".encode())
    config = load_config(path, "paper")
    assert (config.training.learning_rate, config.training.hidden, config.decision.rule) == (0.001, 512, "paper")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("training: {epoch: 3}", "unknown field `epoch`"),
        ("shards: 0", "shards"),
        ("- a", "Expected `object"),
        ("a: [", "line 2"),
    ],
)
def test_a_mistaken_config_is_refused_in_one_line(tmp_path, text, message):
    (path := tmp_path / "config.yaml").write_text(text)
    result = mavex(Home(tmp_path), "run", "--data", tmp_path, "--config", path, expect=1)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "arguments", [[], ["run"], ["run", "--data", ".", "--limit", "0"], ["serve", "--grpc-port", "x"]]
)
def test_wrong_use_exits_with_2(tmp_path, arguments):
    assert "usage:" in mavex(Home(tmp_path), *arguments, expect=2).stderr


def test_serving_with_no_champion_says_how_to_make_one(tmp_path):
    assert "no champion yet; make one with `mavex run`" in mavex(Home(tmp_path), "serve", expect=1).stderr


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(MavexError, match="--http-port"):
        running_server(Home(tmp_path), Identity("1", ""), Ports(http=busy.getsockname()[1])).__enter__()


def test_an_unreachable_server_is_named(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{closed.getsockname()[1]}"
        result = mavex(Home(tmp_path), "ask", starter_photo("coffee.png"), "What?", "--url", url, expect=1)
    assert f"no answer from {url}" in result.stderr


def test_bad_data_stops_the_run_before_any_model_is_fetched(tmp_path, starter):
    (starter / "aokvqa/images/train2017/000000000002.jpg").unlink()
    home = Home(tmp_path / "python3 home")  # Kubeflow's runner rewrites this word in arguments
    result = mavex(home, "run", "--data", starter, expect=1)
    assert "aokvqa_v1p0_train.json row 7" in result.stderr
    assert "Traceback" not in result.stderr
    assert list(home.runs.rglob("index.html"))
    assert not home.models.exists()


def test_tethered_processes_end_when_their_parent_is_killed(tmp_path):
    script = f"""
import pathlib, time
from mavex.core.child_process import child_process
with child_process(["sh", "-c", "sleep 60 & sleep 60"], {{}}, pathlib.Path({str(tmp_path / "log")!r})):
    time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        while len(children := psutil.Process(parent.pid).children(recursive=True)) < 3 and parent.poll() is None:
            time.sleep(0.05)
        parent.kill()
    assert len(children) >= 3
    assert [left for left in psutil.wait_procs(children, timeout=5)[1] if left.status() != psutil.STATUS_ZOMBIE] == []


def test_a_reader_that_stops_early_is_no_failure(tmp_path):
    with serving() as server:
        asking = start(Home(tmp_path), "ask", starter_photo("chelsea.png"), "Is it a cat?", "--url", server.url)
        with asking:
            asking.stdout.close()
            assert (asking.stderr.read(), asking.wait()) == ("", 0)


def test_a_full_disk_gets_one_line(tmp_path):
    with serving() as server, Path("/dev/full").open("w") as full:
        command = [Path(sys.executable).with_name("mavex"), "ask", starter_photo("coffee.png"), "What?"]
        done = subprocess.run([*command, "--url", server.url], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, f"mavex: {DISK_FULL}\n")


def test_another_platform_gets_one_line(tmp_path):
    script = "import sys; from mavex.cli.main import main; sys.platform = 'darwin'; sys.exit(main(['serve']))"
    done = subprocess.run([sys.executable, "-c", script], env={"MAVEX_HOME": tmp_path}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "needs Linux" in done.stderr
