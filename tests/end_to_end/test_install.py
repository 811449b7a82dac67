"""Installs as users do, outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from small_models import write_config
from stand_in import serving
from tiny_models import tiny

from mavex.core.sample_photos import starter_photo

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit --no-gpg-sign -m test"):
        run("git", *command.split(), cwd=folder)
    return folder


def install(folder, *arguments):
    """Into a new environment. Returns its site-packages."""
    venv.create(folder, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", "--no-compile", *arguments)
    return Path(sysconfig.get_path("purelib", vars={"base": folder}))


def files(package):
    return {path.relative_to(package): path.read_bytes() for path in package.rglob("*") if path.is_file()}


def test_the_wheel_and_a_git_url_install_the_same_files_which_run_the_demo(repository, tmp_path, new_home):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
    from_wheel = install(tmp_path / "wheel", "--no-deps", *tmp_path.glob("*.whl"))
    from_git = install(tmp_path / "git", "--no-deps", f"git+{repository.as_uri()}")
    assert files(from_wheel / "mavex") == files(from_git / "mavex")
    assert Path("ui/static/page.js") in files(from_wheel / "mavex")

    # Gigabytes of dependencies are borrowed. Their folder's own .pth files, which lead to the checkout, are not read.
    borrowed = {str(Path(pytest.__file__).parents[1]), *site.getsitepackages()}
    (from_wheel / "borrowed.pth").write_text("\n".join(borrowed))
    where = run(tmp_path / "wheel/bin/python", "-c", "import mavex; print(mavex.__file__)", cwd=tmp_path)
    assert where.startswith(str(from_wheel))
    home = new_home()
    config = write_config(tmp_path, models=tiny("blip"))
    said = run(tmp_path / "wheel/bin/mavex", "demo", "--config", config, cwd=tmp_path, MAVEX_HOME=str(home.root))
    assert "\n14.5 litres  (" in said
    assert "manual.pdf#page=2>" in said
    assert "(unknown_item)" in said


def test_the_client_installs_alone_and_its_extra_brings_the_commands(repository, tmp_path):
    pinned, command = ("--constraint", ROOT / "constraints.txt"), tmp_path / "client/bin/mavex"
    shutil.copy(starter_photo("chelsea.png"), tmp_path)
    (tmp_path / "asked.csv").write_text("image,question\nchelsea.png,Is it a cat?\n")
    packages = install(tmp_path / "client", *pinned, f"git+{repository.as_uri()}#subdirectory=client")
    with serving() as server:
        assert run(command, "ask", "chelsea.png", "Is it a cat?", "--url", server.url, cwd=tmp_path).startswith("cat ")
        predict = (command, "predict", "asked.csv", "--output", "out.csv", "--url", server.url)
        with pytest.raises(AssertionError, match=r"mavex: this needs \w+, which is not installed"):
            run(*predict, cwd=tmp_path)
        install(tmp_path / "client", *pinned, f"{repository}/client[commands]")
        assert "1 answered" in run(*predict, cwd=tmp_path)
    run(tmp_path / "client/bin/python", "-c", "import mavex.cli.ui, pillow_heif", cwd=tmp_path)
    assert not (packages / "torch").exists()
