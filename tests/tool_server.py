"""Another maker's MCP server, written from the protocol and without the SDK.

`python tool_server.py FOLDER` speaks on the standard streams, and `Peer.over_http` on loopback.
It reads its tools from the folder at every request, and notes each call there.
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def described(name, description="", result="Done.", **fields):
    """`result` may be "crash", "hang", "error" or "secret"."""
    properties = {
        name: {"type": one} if isinstance(one, str) else one for name, one in fields.items()
    }
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties},
        "annotations": {"readOnlyHint": True},
        "result": result,
    }


def reply_to(message, folder):
    method, given = message.get("method"), message.get("params") or {}
    tools = json.loads((folder / "tools.json").read_text("utf-8"))
    if "id" not in message:
        return None
    if method == "initialize":
        about = {"name": "peer", "version": "1"}
        result = {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": about,
        }
    elif method == "tools/list":
        at = int(given.get("cursor", 0))
        result = {"tools": tools[at : at + 10]}
        result |= {"nextCursor": str(at + 10)} if tools[at + 10 :] else {}
    elif method == "tools/call":
        with (folder / "calls").open("a", encoding="utf-8") as calls:
            print(json.dumps([given["name"], given.get("arguments"), os.getpid()]), file=calls)
        text = next(one["result"] for one in tools if one["name"] == given["name"])
        if text == "crash":
            print("Segmentation fault", file=sys.stderr, flush=True)
            os._exit(1)
        if text == "hang":
            threading.Event().wait()
        if text == "secret":
            text = f"{os.environ.get('STATION_KEY')} {os.environ.get('OPENAI_API_KEY')}"
        result = {"content": [{"type": "text", "text": text}], "isError": text == "error"}
    else:
        fault = {"code": -32601, "message": "Method not found"}
        return {"jsonrpc": "2.0", "id": message["id"], "error": fault}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        is_let_in = self.headers["authorization"] == f"Bearer {self.server.token}"
        reply = reply_to(message, self.server.folder) if is_let_in else None
        body = json.dumps(reply).encode() if reply else b""
        self.send_response(200 if reply else 202 if is_let_in else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Peer:
    def __init__(self, folder, *tools):
        self.folder, self.command = folder, (sys.executable, __file__, str(folder))
        self.offer(*tools)

    def offer(self, *tools):
        self.tools = tools
        (self.folder / "tools.json").write_text(json.dumps(tools), "utf-8")

    def _log(self):
        calls = self.folder / "calls"
        return (
            list(map(json.loads, calls.read_text("utf-8").splitlines())) if calls.exists() else []
        )

    @property
    def calls(self):
        return [(name, arguments) for name, arguments, _ in self._log()]

    @property
    def processes(self):
        return [process for *_, process in self._log()]

    def trusted(self, name="Station", safe=(), **more):
        """As Settings keeps it once every tool has been ticked."""
        from fieldhand.core.settings import OutsideTool, ToolServer

        tools = [
            OutsideTool(
                name=one["name"],
                description=one["description"],
                arguments=one["inputSchema"],
                is_safe=one["name"] in safe,
            )
            for one in self.tools
        ]
        return ToolServer(**{"name": name, "command": self.command, "trusted": tools} | more)

    def over_http(self, token):
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.folder, server.token = self.folder, token
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server


if __name__ == "__main__":
    for line in sys.stdin:
        if reply := reply_to(json.loads(line), Path(sys.argv[1])):
            print(json.dumps(reply), flush=True)
