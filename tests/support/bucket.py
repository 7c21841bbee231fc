"""An S3 server on loopback, which tells what it was asked and can be made to fail."""

import secrets
import threading
from typing import NamedTuple

from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

KEY_ID, SECRET = "TESTKEYID", "k7Rw2Zq9" + "Vb4Xn8Lt3Hs6Md5P"


class Asked(NamedTuple):
    method: str
    key: str
    sent: int


def refusal(status, code, message="No"):
    return Response(f"<Error><Code>{code}</Code><Message>{message}</Message></Error>", status, mimetype="text/xml")


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Server:
    """`intercept` sees each request first, and may return the response."""

    def __init__(self):
        from moto.server import create_backend_app  # slow, so not for every run that collects the tests

        self._moto = create_backend_app("s3")
        self._lock = threading.Lock()
        self._http = make_server("127.0.0.1", 0, self._serve, threaded=True, request_handler=_Quiet)
        self.endpoint = f"http://127.0.0.1:{self._http.port}"
        self.asked, self.intercept = [], None
        threading.Thread(target=self._http.serve_forever, args=(0.01,)).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def environment(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    def new_bucket(self):
        self.asked, self.intercept = [], None
        name = f"team-{secrets.token_hex(4)}"
        assert self._moto.test_client().put(f"/{name}").status_code == 200
        return name

    def _serve(self, environ, start_response):
        request = Request(environ, shallow=True)
        if KEY_ID not in request.headers.get("Authorization", ""):  # moto lets anyone in
            response = refusal(403, "AccessDenied")
        elif not (response := self.intercept and self.intercept(request)):
            with self._lock:  # moto's buckets are not safe for threads
                response = Response.from_app(self._moto, environ, buffered=True)
        sent = len(response.get_data()) if request.method == "GET" else 0
        self.asked.append(Asked(request.method, request.path, sent))
        return response(environ, start_response)
