"""A local server that speaks the OpenAI protocol, and says what a test tells it to."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memories.models.language_model import LanguageModelSetting


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests = [], []
        self.objection = lambda request: None
        """Returns the status and body with which a provider would refuse the request, or None."""
        self.closing = threading.Event()

    def says(self, content, finish_reason="stop"):
        text = content if isinstance(content, str) else json.dumps(content)
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
        self.sends(200, json.dumps({"id": "1", "object": "chat.completion", "choices": [choice]}))

    def sends(self, status, body="{}", **headers):
        self.replies.append((status, body, headers))

    def hangs(self):
        self.replies.append(None)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**body, "at": time.monotonic(), "key": self.headers["Authorization"]})
        reply = self.server.replies.pop(0) if self.server.replies else (400, "{}", {})
        if refusal := self.server.objection(body):
            reply = (refusal[0], json.dumps(refusal[1]), {})
        if reply is None:
            self.server.closing.wait()
            return
        status, text, headers = reply
        self.send_response(status)
        for name, value in {"Content_Type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def language_model(cast, settings):
    """Set by the operator, and turned on for the cast's organization."""
    with Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=[0.02], daemon=True).start()
        settings.KORIUM_LLM_URL, settings.KORIUM_LLM_MODEL = endpoint.url, "test-model"
        LanguageModelSetting.objects.create(organization=cast.organization, enabled=True)
        yield endpoint
        endpoint.closing.set()
        endpoint.shutdown()
