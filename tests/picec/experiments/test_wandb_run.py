import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from picec.experiments.records import Run
from picec.experiments.wandb_run import LoggerSettings, tracker


@pytest.fixture
def server():
    """As much of W&B's server as a sync needs. It writes history lines at the offset given."""
    history, names = [], set()

    def answer(request):
        query, variables = request.get("query", ""), request.get("variables") or {}
        if part := (request.get("files") or {}).get("wandb-history.jsonl"):
            history[part["offset"] : part["offset"] + len(part["content"])] = part["content"]
        project = {"id": "p", "name": "picec", "entity": {"id": "e", "name": "team"}}
        if "upsertBucket" in query:
            names.add(variables["name"])
            run = {"id": "r", "name": variables["name"], "project": project}
            return {"data": {"upsertBucket": {"bucket": run}}}
        if "RunResumeStatus" in query:
            run = {"historyLineCount": len(history), "historyTail": json.dumps(history[-1:])}
            run |= {"id": "r", "name": variables["name"], "wandbConfig": '{"t": 1}'}
            run |= {"summaryMetrics": "{}", "config": "{}", "eventsTail": "[]"}
            run |= {"eventsLineCount": 0, "logLineCount": 0}
            return {"data": {"model": project | {"bucket": run if names else None}}}
        if "createRunFiles" in query:
            return {"data": {"createRunFiles": {"runID": "r", "uploadHeaders": [], "files": []}}}
        return {"data": {"viewer": {"id": "v", "entity": "team"}}} if query else {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get("Content-Encoding") == "gzip":
                body = gzip.decompress(body)
            request = json.loads(body) if body.startswith(b"{") else {}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer(request)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever).start()
        yield f"http://127.0.0.1:{httpd.server_port}", history, names
        httpd.shutdown()


@pytest.mark.slow
def test_a_sync_keeps_the_whole_history_of_a_run_that_was_resumed_offline(
    tmp_path, command, server
):
    url, history, names = server
    variables = {"WANDB_BASE_URL": url, "WANDB_API_KEY": "0" * 40, "HOME": str(tmp_path)}
    (tmp_path / "run").mkdir()
    for starts in ([0, 3], [6]):  # two sittings before the first sync, and one after it
        for start in starts:
            with tracker(LoggerSettings(), Run(tmp_path / "run")) as tracked:
                for step in range(start, start + 3):
                    tracked.log({"loss": step})
        command("wandb", "sync", "run/wandb", WANDB_MODE="online", **variables)
    rows = [json.loads(line) for line in history]
    assert [(row["_step"], row["loss"]) for row in rows] == [(step, step) for step in range(9)]
    assert len(names) == 1
