import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import numpy as np
import pytest
from fastapi.testclient import TestClient

import eyeset
from eyeset import EyesetError
from eyeset.catalog.service import conditions, shelf
from eyeset.catalog.service.app import create_app
from eyeset.eye.picture import decode
from tests.building import contents
from tests.catalog.conftest import MARKUP
from tests.catalog.lab import flip_a_bit

HERE = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def client(original):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(original.root)
        app = create_app()
    with TestClient(app, HERE) as opened:
        yield opened


def ids(client, **query):
    answer = client.get("/api/datasets/marked/rows", params=query).json()
    return [row["cells"]["id"] for row in answer["rows"]]


def crawl(client, *first):
    """Follow links and pictures, taking a few of each shape of address. Gives the pages."""
    waiting, shapes, pages = list(first), set(), {}
    while waiting:
        address = waiting.pop(0)
        shape = re.sub(r"=[^&]*|/\d+/|#.*", "", address), "kind=" in address and address[-12:]
        if shape not in shapes:
            shapes.add(shape)
            answer = client.get(address)
            assert answer.status_code == 200, (address, answer.text)
            if "html" in answer.headers["content-type"]:
                pages[address] = answer.text
                links = map(unescape, re.findall(r'(?:href|src)="([^"#][^"]*)"', answer.text))
                waiting += links
                assert all(link.startswith("/") and link[:2] != "//" for link in waiting)
    return pages


def test_every_link_of_a_workspace_works_and_users_text_stays_text(client, original):
    before = contents(original.folder)
    pages = crawl(client, "/", "/diff?a=people&b=opaque", "/diff?a=eyes&b=marked&kind=metadata")
    assert {"/lineage", "/results/training/scores", "/datasets/people/card"} <= set(pages)
    assert not any(MARKUP[:8] + "=x" in text for text in pages.values())
    assert sum("&lt;img src=x" in text for text in pages.values()) > 5
    assert contents(original.folder) == before


def test_a_repository_is_served_from_its_remote(original):
    with TestClient(create_app(str(original.bare)), HERE) as client:
        pages = crawl(client, "/")
        assert f"eyeset pull marked@1.1.0 --repo {original.bare}" in pages["/datasets/marked@1.1.0"]
        assert "0.875" in pages["/results/training/scores"]
        assert client.get("/api/datasets/people").status_code == 404
        found = client.get("/api/datasets/marked@1.0.0/rows", params={"finding": "specks"}).json()
        assert 0 < found["total"] < 40 and all(row["findings"] for row in found["rows"])


def test_rows_are_filtered_sorted_and_paged(client, original):
    index = eyeset.open(original.root / "datasets/marked").index
    wanted = index[
        (index.dilation > 0.35) & (index.eye == "L") & index.split.isin(["train", "val"])
    ]
    query = {"where": "dilation > 0.35", "eye": "L", "split": ["train", "val"], "sort": "-iris_r"}
    ordered = wanted.sort_values("iris_r", ascending=False, kind="stable").id.tolist()
    assert len(ordered) > 4 and ids(client, **query) == ordered
    assert ids(client, **query, limit=2, page=2) == ordered[2:4]
    assert ids(client, subject="004") == index[index.subject == "004"].id.tolist()
    assert ids(client, where="dilation IS NULL OR id LIKE '001%' -- a note") == ids(
        client, subject="001"
    )


def test_pictures_are_the_datasets_own(client, original):
    eye, base = eyeset.open(original.root / "datasets/eyes")[5], "/api/datasets/eyes/rows/5"
    assert client.get(f"{base}/image").content == eye.picture.data
    assert (decode(client.get(f"{base}/mask").content) == eye.mask).all()
    assert decode(client.get(f"{base}/image?side=64").content).shape == (48, 64)
    spoiled = eyeset.open(original.root / "datasets/marked")[5].mask
    changes = decode(client.get(f"{base}/overlay?against=marked").content).any(axis=2)
    assert changes.any() and np.array_equal(changes, spoiled != eye.mask)


def test_results_are_read_from_whatever_a_folder_holds(client):
    result = client.get("/api/results/training/scores").json()
    assert result["metrics"] == {"frames": 4, "iou.iris": 0.875, "miou": 0.75}
    page = client.get("/results/training/scores").text
    assert page.count("<polyline") == 2 and "a iou" in page and "errors.png" in page
    assert client.get("/api/results/training/scores/%2E%2E/model/curve.csv").status_code == 404


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/datasets/eye", 404, "Did you mean"),
        ("/datasets/eyes@9.0.0/rows", 404, "It has: 1.0.0"),
        ("/datasets/eyes/sample?id=nobody", 404, "has no row"),
        ("/datasets/eyes/rows?where=dilatoin>1", 400, "dilation"),
        ("/datasets/eyes/rows?sort=regions", 400, "Cannot sort"),
        ("/datasets/eyes/rows?page=0", 400, "page"),
        ("/diff?a=eyes&b=/etc", 404, "no dataset"),
        ("/nowhere", 404, "no such page"),
    ],
)
def test_mistakes_get_a_page_and_an_answer_in_json(client, address, status, words):
    page, answer = client.get(address), client.get(f"/api{address}")
    assert page.status_code == answer.status_code == status
    assert words in page.text and "<main" in page.text and words in answer.json()["error"]


def test_it_only_reads_and_describes_itself(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {method for route in paths.values() for method in route} == {"get"}
    assert client.post("/api/datasets").status_code == 405
    assert client.get("/api/datasets/eyes/rows/40/image").status_code == 404
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    "condition",
    [
        "(SELECT content FROM read_text('{secret}')) LIKE 'h%'",
        "id IN (FROM '{secret}')",
        "EXISTS (FROM glob('{folder}/*'))",
        "EXISTS (FROM duckdb_settings())",
        "CURRENT_SETTING('allowed_paths') IS NOT NULL",
        "true; COPY (SELECT 1) TO '{folder}/made.csv'",
        "true) TO '{folder}/made.csv' --",
        "filename LIKE '/%'",
        "true OR " * 600 + "true",
    ],
    ids=range(9),
)
def test_a_condition_sees_the_index_and_nothing_else(client, tmp_path, condition):
    (secret := tmp_path / "secret.csv").write_text("hunter2")
    where = condition.format(secret=secret, folder=tmp_path)
    answer = client.get("/api/datasets/eyes/rows", params={"where": where})
    assert answer.status_code == 400 and "hunter2" not in answer.text
    assert not (tmp_path / "made.csv").exists()


@pytest.mark.parametrize(
    ("seconds", "condition"),
    [
        (0.3, "levenshtein(repeat(id, 9999), repeat(eye, 99999)) > 0"),
        (30, "length(repeat(id, 200000000)) > 0"),
    ],
    ids=["time", "memory"],
)
def test_a_condition_has_limits_and_the_next_one_works(client, monkeypatch, seconds, condition):
    with monkeypatch.context() as patch:
        patch.setattr(conditions, "SECONDS", seconds)
        answer = client.get("/api/datasets/marked/rows", params={"where": condition})
    assert answer.status_code == 400 and "needs more than" in answer.json()["error"]
    assert len(ids(client, where=f"iris_r > {seconds / 100}")) == 40


def test_32_clients_at_once_each_get_their_own_answer(client, original):
    eyes = eyeset.open(original.root / "datasets/marked")

    def visit(number):
        name = eyes[number].id
        image = client.get(f"/api/datasets/marked@1.0.0/rows/{number}/image").content
        return ids(client, where=f"id = '{name}'") == [name] and image == eyes[number].picture.data

    with ThreadPoolExecutor(32) as pool:
        assert all(pool.map(visit, range(32)))


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("[::1]:80", 200), ("site.example", 400), ("127.0.0.1.example", 400)],
)
def test_on_loopback_it_checks_the_host_header(client, host, status):
    assert client.get("/api/datasets", headers={"host": host}).status_code == status


def test_on_any_other_address_everything_needs_the_token(original):
    with pytest.raises(EyesetError, match="needs a token"):
        create_app(str(original.bare), host="0.0.0.0")
    app = create_app(str(original.bare), host="0.0.0.0", token="s3cret")
    guarded = ("/", "/openapi.json", "/static/base.css", "/api/datasets/eyes/rows/0/image")
    with TestClient(app, "http://localhost") as client:
        for address in guarded:
            for wrong in ({}, {"authorization": "Bearer wrong"}, {"cookie": "eyeset_token="}):
                assert client.get(address, headers=wrong).status_code == 401
            assert client.get(address, headers={"authorization": "Bearer s3cret"}).is_success
        assert "not right" in client.get("/?token=wröng").text
        entered = client.get("/datasets/eyes/rows?eye=L&token=s3cret")
        assert entered.url == "http://localhost/datasets/eyes/rows?eye=L"
        assert "HttpOnly" in entered.history[0].headers["set-cookie"]
        assert all(client.get(address).is_success for address in guarded)


def test_it_follows_a_withdrawal_and_names_damage(cli, lab, monkeypatch):
    monkeypatch.setitem(shelf._FRESH, "workspace", 0)
    with TestClient(create_app(), HERE) as client:
        assert client.get("/api/datasets/people/rows/0/image").status_code == 200
        cli("withdraw", "alice")
        for reference in ("people", "opaque@1.0.0"):
            assert client.get(f"/api/datasets/{reference}/rows/0/image").status_code == 410
        assert "withdrawn consent" in client.get("/datasets/opaque@1.0.0").text

        flip_a_bit(lab.stored("marked@1.0.0", "images/part-00000.parquet"), 2000)
        damaged = client.get("/api/datasets/marked@1.0.0/rows/0/image")
        assert damaged.status_code == 502 and "images/part-00000.parquet" in damaged.text

        for folder in ("datasets", "generators", "training"):
            shutil.rmtree(folder)
        lab.git("tag", "--delete", *lab.git("tag").split())
        for address, words in {
            "/": "No datasets yet",
            "/lineage": "Nothing",
            "/results": "No",
        }.items():
            assert re.search(f"<h2>{words}", client.get(address).text)
