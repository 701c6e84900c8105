import os
from pathlib import Path

import pytest

from wintriage.settings import SettingsError, load_settings

KEY = "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\n"


def load(**variables):
    return load_settings({"WINTRIAGE_SETTINGS": os.devnull, **variables})


def test_nothing_needs_setting_until_it_is_used():
    settings = load(GITHUB_TOKEN=" ", PORT="")
    assert (settings.token, settings.app, settings.oauth, settings.port) == (None, None, None, 8000)
    assert settings.sqlite_path.parts[-2:] == ("wintriage", "wintriage.sqlite")
    with pytest.raises(SettingsError, match="GITHUB_WEBHOOK_SECRET"):
        settings.require_webhook_secret()
    with pytest.raises(SettingsError, match="GITHUB_TOKEN"):
        settings.require_credentials()


@pytest.mark.parametrize(
    ("api_url", "web_url"),
    [
        ("", "https://github.com"),
        ("https://git.example.org/api/v3/", "https://git.example.org"),
        ("https://api.example.org:8443/api/v3", "https://api.example.org:8443"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
    ],
)
def test_the_web_host_follows_from_the_api(api_url, web_url):
    assert load(GITHUB_API_URL=api_url).web_url == web_url


def test_a_heroku_database_url():
    settings = load(DATABASE_URL="postgres://u:p@db/name?sslmode=require")
    assert settings.database_url == "postgresql+psycopg://u:p@db/name?sslmode=require"
    assert settings.sqlite_path is None


def test_a_key_as_text_on_one_line_or_in_a_windows_file(tmp_path):
    (tmp_path / "key.pem").write_bytes(KEY.replace("\n", "\r\n").encode("utf-16"))
    forms = [
        {"GITHUB_PRIVATE_KEY": KEY},
        {"GITHUB_PRIVATE_KEY": KEY.replace("\n", "\\n")},
        {"GITHUB_PRIVATE_KEY_PATH": str(tmp_path / "key.pem")},
    ]
    assert {load(GITHUB_APP_ID="7", **form).app.private_key for form in forms} == {KEY}


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"PORT": "http"}, "PORT"),
        ({"PORT": "70000"}, "PORT"),
        ({"GITHUB_APP_ID": "7"}, "GITHUB_PRIVATE_KEY"),
        ({"GITHUB_PRIVATE_KEY": KEY}, "GITHUB_APP_ID"),
        ({"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY": "hunter2.pem"}, "not PEM"),
        ({"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY_PATH": "absent.pem"}, "absent.pem"),
        ({"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY_PATH": KEY + "hunter2"}, "holds a key"),
        ({"GITHUB_CLIENT_ID": "x"}, "GITHUB_CLIENT_SECRET"),
        ({"GITHUB_TOKEN": "Bearer hunter2"}, "GITHUB_TOKEN"),
        ({"GITHUB_API_URL": "git.example.org"}, "GITHUB_API_URL"),
        ({"GITHUB_API_URL": "https://github.com"}, "GITHUB_API_URL"),
        ({"GITHUB_API_URL": "https://me:hunter2@host:port"}, "GITHUB_API_URL"),
        ({"DATABASE_URL": "mysql://u:hunter2@db/name"}, "DATABASE_URL"),
        ({"DATABASE_URL": "postgres"}, "DATABASE_URL"),
        ({"DATABASE_URL": "sqlite:///:memory:"}, "DATABASE_URL"),
        ({"WINTRIAGE_SETTINGS": "absent.env"}, "absent.env"),
    ],
)
def test_an_error_names_the_setting_and_no_secret(variables, named):
    with pytest.raises(SettingsError, match=named) as caught:
        load(**variables)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_environment_wins_over_the_file(tmp_path, encoding):
    file, key = tmp_path / "settings.env", tmp_path / "key.pem"
    lines = ["PORT=1", "", "# Ours", "export GITHUB_APP_ID=7", "GITHUB_PRIVATE_KEY=stale"]
    file.write_bytes("\r\n".join([*lines, "WINTRIAGE_MODEL=$mine"]).encode(encoding))
    key.write_text(KEY)

    settings = load(WINTRIAGE_SETTINGS=str(file), PORT="2", GITHUB_PRIVATE_KEY_PATH=str(key))

    assert (settings.port, settings.app.id, settings.app.private_key) == (2, "7", KEY)
    assert settings.model_path == Path("$mine")


def test_a_broken_line_in_the_file_is_named(tmp_path):
    (tmp_path / "settings.env").write_text('PORT=1\nGITHUB_TOKEN="unclosed\n')
    with pytest.raises(SettingsError, match="line 2"):
        load(WINTRIAGE_SETTINGS=str(tmp_path / "settings.env"))


def test_printing_the_settings_shows_no_secret():
    names = ("GITHUB_WEBHOOK_SECRET", "GITHUB_TOKEN", "GITHUB_CLIENT_SECRET")
    settings = load(
        **dict.fromkeys(names, "hunter2"),
        GITHUB_CLIENT_ID="client",
        GITHUB_APP_ID="7",
        GITHUB_PRIVATE_KEY=KEY + "hunter2",
        DATABASE_URL="postgres://u:hunter2@db/name",
    )
    assert "hunter2" not in repr(settings)
