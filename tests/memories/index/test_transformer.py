import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from memories.index.transformer import MissingModelFileError, ModelUnavailableError, fetch_model, is_at_hand

# For each model of the hub: the status and the error code with which it refuses a file.
REFUSALS = {
    "whole": (404, "EntryNotFound"),
    "mirrored": (404, None),
    "absent": (401, "RepoNotFound"),
    "absent-from-mirror": (404, None),
    "unpaid": (402, None),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        model = self.path.split("/")[2]
        is_there = model in {"whole", "mirrored"} and self.path.endswith("/tokenizer.json")
        status, code = (200, None) if is_there else REFUSALS[model]
        self.send_response(status)
        for name, value in {"ETag": "abc", "X-Repo-Commit": "0" * 40, "Content-Length": "2"}.items():
            self.send_header(name, value)
        if code:
            self.send_header("X-Error-Code", code)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


@pytest.fixture
def use_hub(monkeypatch, tmp_path):
    def use(port):
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        address = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)

    return use


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("team/whole", "The model team/whole has no file model.onnx"),
        ("team/mirrored", "The model team/mirrored has no file model.onnx"),
        ("team/absent", "no public model named team/absent"),
        ("team/absent-from-mirror", "no model named team/absent-from-mirror"),
        ("team/unpaid", "answered with status 402"),
        ("/no/such/folder", "neither a folder nor the name"),
    ],
)
def test_each_failed_download_names_its_own_cause(use_hub, name, cause):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        use_hub(server.server_port)
        with pytest.raises(ModelUnavailableError, match=cause) as raised:
            fetch_model(name, "model.onnx")
        server.shutdown()
    assert isinstance(raised.value, MissingModelFileError) == ("has no file" in cause)
    assert not is_at_hand(name, "model.onnx")


def test_only_a_lost_connection_is_blamed_on_the_network(use_hub, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        use_hub(unanswered.getsockname()[1])
        with pytest.raises(ModelUnavailableError, match="check the network"):
            fetch_model("team/whole", "model.onnx")


def test_a_folder_that_lacks_a_file_is_told_so(tmp_path):
    (tmp_path / "tokenizer.json").touch()
    with pytest.raises(MissingModelFileError, match=r"has no file model\.onnx"):
        fetch_model(str(tmp_path), "model.onnx")
