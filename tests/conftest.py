"""Tests use the real pretrained models. They share MAVEX_HOME's downloads and converted networks, and nothing else."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import pytest
from small_models import CONFIG
from starter_set import starter_folder

from mavex.models.engine import choose_engine
from mavex.models.pretrained import Models, fetch
from mavex.models.settings import InferenceSettings
from mavex.storage.home import Home

DATA = Path(__file__).parents[2] / "shared" / "data"
# The AWS chain must never ask a real metadata address, nor find the developer's own keys.
for _name in [name for name in os.environ if name.startswith(("AWS_", "MAVEX_AWS_"))]:
    del os.environ[_name]
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull)
SLOW_FIXTURES = {
    "new_home",
    "services",
    "real_data",
    "kubeflow",
    "repository",
    "browser",
    "programs",
    "llama",
    "vision_server",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or item.name.endswith("[services]"):
            item.add_marker(pytest.mark.slow)
    # The longest files first, so that two workers end together.
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (item.path.parent.name != "end_to_end", item.path not in slow))


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    shared = Home(Home.from_environment().root)

    def make(name="home"):
        home = Home(tmp_path_factory.mktemp(name))
        for link, target in ((home.models, shared.models), (home.cache, shared.cache)):
            target.mkdir(parents=True, exist_ok=True)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(target)
        return home

    return make


@pytest.fixture(scope="session")
def models(new_home):
    home, names = new_home(), CONFIG.models
    return Models(
        home,
        {role: fetch(home, role, getattr(names, role)) for role in names.__struct_fields__ if getattr(names, role)},
    )


@pytest.fixture
def engine(models):
    return choose_engine(models.home, InferenceSettings())


@pytest.fixture(scope="session")
def parse(models):
    import spacy

    return spacy.load(models.folder("spacy"))


@pytest.fixture
def starter(tmp_path):
    """A copy of the starter data folder, to spoil."""
    return Path(shutil.copytree(starter_folder(Home(tmp_path / "starter-home")), tmp_path / "data"))


@pytest.fixture(scope="session")
def real_data():
    if not DATA.is_dir():
        pytest.skip("the real data folder is not beside the checkout")
    return DATA


@pytest.fixture(scope="session")
def services():
    """Real MinIO, Redis, PostgreSQL and MLflow servers, on loopback."""
    from loopback.services import running_services

    with running_services(Home.from_environment()) as running:
        yield running


@pytest.fixture(scope="module")
def new_site(services):
    """Empties the services. Returns a function that gives any folder those services, as a home."""
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    def make():
        mlflow, redis = services.environment["MAVEX_MLFLOW"], services.environment["MAVEX_REDIS"]
        with suppress(MlflowException):
            MlflowClient(mlflow, mlflow).delete_registered_model("mavex")
        bucket = f"s3://mavex/{uuid.uuid4().hex}"
        return lambda root: Home(root, bucket, mlflow, redis)

    with pytest.MonkeyPatch.context() as patch:
        for name, value in services.environment.items():
            if name.startswith(("AWS_", "MLFLOW_")):
                patch.setenv(name, value)
        yield make


@pytest.fixture(scope="session")
def empty_registry(tmp_path_factory):
    """To copy: MLflow takes seconds to create its tables."""
    from mavex.lifecycle.registry import Registry

    Registry(home := Home(tmp_path_factory.mktemp("registry")))
    return home.mlflow


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
