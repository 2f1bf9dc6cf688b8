"""Which certificates the client trusts when it logs in as `clouds.yaml` says."""

import json
import ssl

import pytest
import requests

from placement.client import Unreachable, connect
from tests.support import machine
from tests.support.web import served

pytestmark = pytest.mark.system


@pytest.fixture
def site(sqlite_cloud, tmp_path, monkeypatch):
    """The service under a certificate of its own, and a way to log in to it."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    machine.run(
        [
            *(machine.find_program("openssl", "openssl"), "req", "-x509", "-nodes"),
            *("-newkey", "rsa:2048", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"),
            *("-keyout", key, "-out", certificate),
        ]
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def providers(bundle, **settings):
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
        cloud = {"auth_type": "admin_token", "auth": {"endpoint": url, "token": "admin"}}
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"c": cloud | settings}}))
        with connect(cloud="c", retries=0) as client:
            return client.providers()

    with served(sqlite_cloud.application, tls) as url:
        yield providers, str(certificate)


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
def test_clouds_yaml_wins_over_the_environments_bundle(site) -> None:
    providers, own = site
    public = requests.certs.where()

    assert providers(public, cacert=own) == []
    assert providers(public, verify=False) == []
    with pytest.raises(Unreachable, match="certificate verify failed"):
        providers(own, cacert=public)


def test_the_environments_bundle_counts_where_clouds_yaml_is_silent(site) -> None:
    providers, own = site

    assert providers(own) == []
