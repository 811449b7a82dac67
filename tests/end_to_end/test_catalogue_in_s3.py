"""A catalogue in S3, through the pipeline and a server on real MinIO, Redis, and MLflow on PostgreSQL."""

import io
import json

import urllib3
from commands import mavex, serving_release
from sharing import share_models, upload
from shop import BIKE, FUEL, PDF
from small_models import write_config
from tiny_models import tiny

from mavex import Client
from mavex.data.starter import write_starter
from mavex.method.recipe import Parts


def test_a_server_with_an_empty_home_answers_from_a_catalogue_in_s3(new_site, new_home, services, tmp_path):
    at, seed = new_site(), new_home()
    home, config = at(seed.root), write_config(tmp_path, models=tiny())
    write_starter(tmp_path / "shop")
    upload(services, tmp_path / "shop", "shop")
    share_models(seed, home, config, Parts(True, True, False))
    try:
        assert json.loads(mavex(home, "run", "--data=s3://mavex/shop", "--config", config, "--json").stdout)["alias"]
        with (
            serving_release(at(tmp_path / "replica"), MAVEX_TRITON=str(seed.cache)) as server,
            Client(server.url) as client,
        ):
            found = client.illustrate(BIKE, FUEL)
        assert (found.answer.answer, list(found.pages)) == ("14.5 litres", [f"{PDF}#page=2"])
    finally:
        empty = at(tmp_path / "empty")  # the seed's own copies are shared, and must stay
        for folder in (empty.models, empty.cache):
            empty.store.remove(folder)


def test_data_docs_outlive_a_check_that_fails(new_site, services, tmp_path):
    table = b"image,question,answer\nabsent.jpg,What?,cat\n"
    services.s3.put_object("mavex", "broken/questions.csv", io.BytesIO(table), len(table))
    url = mavex(new_site()(tmp_path), "run", "--data=s3://mavex/broken", expect=1).stderr.split()[-1]
    assert b"<html" in services.s3.get_object("mavex", url.removeprefix("s3://mavex/")).read()


def test_the_registry_needs_a_login(services):
    url = f"{services.environment['MAVEX_MLFLOW']}/api/2.0/mlflow/registered-models/search"
    logins = ["admin:password1234", f"admin:{services.environment['MLFLOW_TRACKING_PASSWORD']}"]
    sent = [{}, *(urllib3.make_headers(basic_auth=login) for login in logins)]
    assert [urllib3.request("GET", url, headers=one).status for one in sent] == [401, 401, 200]
