import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Webhook(ThreadingHTTPServer):
    """A loopback receiver for Apprise, which refuses its first `failures` requests."""

    def __init__(self, failures=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.failures, self.received = failures, []
        self.answering = threading.Event()  # Cleared, it keeps its callers waiting.
        self.answering.set()
        self.url = f"json://127.0.0.1:{self.server_port}/hook-secret"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if failing := self.server.failures > 0:
            self.server.failures -= 1
        else:
            self.server.received.append(body)
        self.server.answering.wait()
        self.send_response(500 if failing else 200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass
