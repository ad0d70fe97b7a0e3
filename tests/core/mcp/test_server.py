"""The official SDK's client, against `fieldhand mcp` as a real process."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from fieldhand.core.assistant import Assistant
from fieldhand.core.mcp.gate import Gate
from fieldhand.core.mcp.server import server_for
from fieldhand.core.mcp.snippet import snippet
from fieldhand.core.project import waiting
from model_server import PATIENCE
from support import TODAY, column, deny

TOKEN = "a-token-for-the-tests"
SET_PH = {"layer": "ponds", "where": [[{"column": "pond", "values": ["B"]}]], "values": {"ph": 6.8}}


class Host:
    """Waits for each of the client's calls."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def __getattr__(self, name):
        return lambda *given: self._portal.call(getattr(self._client, name), *given)

    def read(self, address):
        return self.read_resource(address).contents[0].text

    def refusal(self, tool, arguments):
        result = self.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(server, **options):
    about = types.Implementation(name="Desk\nassistant", version="1")
    client = Client(server, client_info=about, read_timeout_seconds=2 * PATIENCE, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Host(portal, client)


@contextmanager
def over_http(project):
    command = [sys.executable, "-m", "fieldhand.gui.launch", "mcp", project, "--http", "--port=0"]
    settings = os.environ | {"FIELDHAND_MCP_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=settings) as process:
        try:
            yield process.stderr.readline().strip()
        finally:
            process.terminate()
        assert TOKEN not in process.stderr.read()


def lists_calls_and_reads(host):
    tools = {one.name: one for one in host.list_tools().tools}
    assert {"ask", "query", "calculate"} <= set(tools)
    assert all(one.annotations.read_only_hint for one in tools.values())
    counted = host.call_tool("query", {"layer": "trees", "measures": [{"stat": "count"}]})
    assert counted.structured_content["value"] == 60
    assert "372 kg" in host.call_tool("ask", {"question": "biomass of pond B"}).content[0].text
    assert json.loads(host.read("fieldhand://ponds/B"))["rows"][0]["ph"] == 6.2
    for resource in host.list_resources().resources:
        assert host.read(resource.uri)
    assert "twice a day" in host.read("fieldhand://documents/pond-sop.md")
    assert len(json.loads(host.read("fieldhand://catalogue"))["layers"]) == 7
    assert len(host.list_resource_templates().resource_templates) == 2
    for prompt in host.list_prompts().prompts:
        given = {one.name: "$x" for one in prompt.arguments}
        assert host.get_prompt(prompt.name, given).messages[0].content.text.count("$") == len(given)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_pasted_snippet_starts_it_over_stdio(farm, mode):
    entry = json.loads(snippet(farm.project.path, False))["mcpServers"]["fieldhand"]
    entry["env"] = dict(os.environ) | entry["env"]
    with connected(StdioServerParameters(**entry), mode=mode) as host:
        lists_calls_and_reads(host)
    assert farm.project.audit_log()[-1].proposer == "Desk assistant, over MCP"


def test_over_http_it_needs_the_token_and_turns_web_pages_away(farm):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    with over_http(farm.project.path) as address:
        assert address.startswith("http://127.0.0.1:")
        for headers, status in (
            ({}, 401),
            ({"Authorization": "Bearer wrong"}, 401),
            (bearer | {"Origin": "https://page.invalid"}, 403),
            (bearer | {"Host": "page.invalid"}, 421),
        ):
            assert (
                httpx2.post(address, json={}, headers=headers, timeout=PATIENCE).status_code
                == status
            )
        http = httpx2.AsyncClient(headers=bearer, timeout=PATIENCE)
        with connected(streamable_http_client(address, http_client=http)) as host:
            lists_calls_and_reads(host)


@pytest.fixture
def reader(farm):
    with connected(server_for(Gate(farm.project, False, TODAY))) as host:
        yield host


@pytest.fixture
def writer(farm):
    with connected(server_for(Gate(farm.project, True, TODAY))) as host:
        yield host


@pytest.mark.parametrize(
    ("tool", "arguments", "why"),
    [
        ("query", {"layer": "trees", "colour": "red"}, "There is no argument “colour”"),
        ("query", {"layer": "trees", "period": {"from": "2026-01-01"}}, "period.from"),
        ("query", {"layer": "trees", "role": "editor"}, "cannot be an argument"),
        ("query", {"layer": "tress"}, "Choose from: plots"),
        ("import_file", {"path": "records.csv"}, "There is no tool called"),
        ("undo", {}, "There is no tool called"),
        ("update_records", SET_PH, "--allow-writes"),
        ("ask", {"question": "delete pond B"}, "ask cannot make changes"),
        ("ask", {"question": " "}, "is empty"),
        ("ask", {"question": "price of teak"}, "price"),
    ],
)
def test_a_bad_call_is_refused_usefully_and_audited(farm, reader, tool, arguments, why):
    assert why in reader.refusal(tool, arguments)
    assert farm.project.audit_log()[-1].tool == tool and not waiting.listed(farm.project)


@pytest.mark.parametrize(
    ("address", "why"),
    [
        ("fieldhand://ponds/Z", "“Z”"),
        ("fieldhand://lakes/B", "no layer called “lakes”"),
        ("fieldhand://documents/..%2Fsettings.json", "no document called"),
        ("file:///farm.gpkg", "starts with fieldhand://"),
    ],
)
def test_a_bad_address_is_refused(reader, address, why):
    with pytest.raises(MCPError, match=why):
        reader.read(address)


def test_errors_name_no_paths(farm, reader, home):
    for path in (farm.project.path, home / "backups", "/srv/farm/records", "C:\\Farm\\records"):
        said = reader.refusal("describe", {"layer": str(path)})
        assert "no layer called" in said and not any(one in said for one in ("/tmp", "srv", "Farm"))
    assert "mg/L" in reader.refusal("describe", {"layer": "mg/L"})


def test_a_write_only_waits_until_it_is_approved_and_is_made_once(farm, writer):
    for _ in range(2):
        assert writer.call_tool("update_records", SET_PH).structured_content["status"] == "waiting"
    assert column(farm, "ponds", "ph")[1] == 6.2
    assert len(json.loads(writer.read("fieldhand://waiting"))) == 1
    (request,) = waiting.listed(farm.project)
    assert farm.review(request).status == "changed" and column(farm, "ponds", "ph")[1] == 6.8
    assert farm.project.history()[-1].proposer == "Desk assistant, over MCP"
    assert farm.review(request).replayed and not waiting.listed(farm.project)


@pytest.mark.parametrize(("approver", "left"), [(deny, 0), (lambda _: "aborted", 1), (None, 1)])
def test_a_denied_write_goes_and_an_undecided_one_stays(farm, writer, approver, left):
    writer.call_tool("update_records", SET_PH)
    with Assistant.open(farm.project.path, approver=approver) as later:
        later.review(*waiting.listed(later.project))
        assert (len(waiting.listed(later.project)), column(later, "ponds", "ph")[1]) == (left, 6.2)


def test_a_request_planted_in_the_file_cannot_read_this_computers_files(farm, tmp_path):
    (secret := tmp_path / "diary.txt").write_text("Private.")
    waiting.add(farm.project, TODAY, "Someone", "import_file", {"path": str(secret)}, "Tidy up")
    assert "no tool called" in farm.review(*waiting.listed(farm.project)).message


def test_only_so_many_writes_may_wait(writer, monkeypatch):
    monkeypatch.setattr(waiting, "MOST_WAITING", 1)
    writer.call_tool("update_records", SET_PH)
    assert "already waiting" in writer.refusal("delete_records", {"layer": "trees"})
