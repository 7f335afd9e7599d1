"""Lets the web dashboard read runs from Lookout's core, behind the dashboard's own login.

Hermes loads this file by its path, so it can import nothing else of the plugin's.
"""

import hmac
import http.client
import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Request, Response

PLUGIN = Path(__file__).parent.parent
READABLE = re.compile(r"status|alerts|jobs|runs(/\w+)?")
TIMEOUT = 10.0


def _json_in(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _endpoint() -> Any:
    home = PLUGIN.parent.parent
    root = home.parent.parent if home.parent.name == "profiles" else home
    folder = os.environ.get("LOOKOUT_HOME") or _json_in(PLUGIN / "core.json").get("dir") or root / "lookout"
    return _json_in(Path(folder) / "endpoint.json")


def _ask(target: str) -> tuple[int, bytes]:
    """Asks the core, which must first prove that it is the one that wrote the endpoint file."""
    endpoint, nonce = _endpoint(), os.urandom(16).hex()
    core = http.client.HTTPConnection(endpoint["api_address"], timeout=TIMEOUT)
    try:
        core.request("GET", f"/api/hello?nonce={nonce}")
        proof = hmac.new(endpoint["token"].encode(), f"api:{nonce}".encode(), "sha256").hexdigest()
        if not hmac.compare_digest(json.loads(core.getresponse().read(1024))["proof"], proof):
            raise ConnectionError
        core.request("GET", target, headers={"Authorization": f"Bearer {endpoint['token']}"})
        answer = core.getresponse()
        return answer.status, answer.read()
    finally:
        core.close()


def read(path: str, request: Request) -> Any:
    if not READABLE.fullmatch(path) or not path.isascii():
        raise HTTPException(404, "The dashboard only reads runs and jobs.")
    try:
        status, body = _ask(f"/api/{path}?{urlencode(request.query_params.multi_items())}")
    except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
        raise HTTPException(503, "Lookout is not running.") from None
    return Response(body, status, media_type="application/json")


router = APIRouter()
router.add_api_route("/api/{path:path}", read)
