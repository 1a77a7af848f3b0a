"""What the bridge adds to a call in the real DeepSeek Harness.

A scripted model calls, in turn, a Python function through the bridge and a tool that returns the same from inside
dsh's own process. A plugin times each from dsh's first hook before the call to its hook after it, so the difference
of the medians holds the pipes, the Dispatcher and its policy. The picture is a 1280x720 JPEG of about 150 kB.
"""

import io
import json
import os
import random
import statistics
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path

from PIL import Image

import ligui
from benchmarks.measure import Figure, report, short
from ligui.core.screenshot import Screenshot
from ligui.testing import ModelServer, call
from tests.support.dsh import Headless

LIMIT = 10.0
ROUNDS = {"text": 60, "picture": 20}

TIMER = """
import { appendFileSync, readFileSync } from "node:fs";
export const inject = ["tools", "attachments"];
export function apply(ctx) {
  const data = readFileSync("picture.jpg");
  const text = async () => [{ type: "text", text: "Done." }];
  const picture = async () => {
    const [attachment] = await ctx.attachments.saveImages([{ data, mediaType: "image/jpeg" }]);
    return [...(await text()), { type: "image", attachment }];
  };
  const output = { schema: { type: "array", items: {} }, render: (_, blocks) => blocks };
  const parameters = { type: "object", properties: {} };
  for (const [kind, execute] of Object.entries({ text, picture })) {
    ctx.tools.register({ name: `native_${kind}`, description: kind, parameters, output, execute });
  }
  let started;
  ctx.on("tools/pre-execute", (_, next) => ((started = performance.now()), next()), { prepend: true });
  const stop = ({ name }, _, next) => {
    appendFileSync("times.jsonl", `${JSON.stringify([name, performance.now() - started])}\\n`);
    return next();
  };
  ctx.on("tools/post-execute", stop, { prepend: true });
}
"""


def bridged_text(round: int) -> str:
    return "Done."


def bridged_picture(round: int) -> Screenshot:
    return Screenshot(_jpeg(), (1280, 720))


@cache
def _jpeg() -> bytes:
    blotches = Image.frombytes("RGB", (128, 72), random.Random(0).randbytes(128 * 72 * 3))
    blotches.resize((1280, 720)).save(encoded := io.BytesIO(), "JPEG", quality=60)
    return encoded.getvalue()


def measure(folder: Path, server: ModelServer) -> list[tuple[str, float]]:
    importable = import_module("benchmarks.dsh")  # A function of __main__ cannot be exported.
    agent = ligui.Agent(tools=[importable.bridged_text, importable.bridged_picture], approval="auto")
    dsh = Headless(server, folder)
    dsh.install(agent.export_dsh(folder / "bundle"))
    (folder / "picture.jpg").write_bytes(_jpeg())
    (folder / "timer.mjs").write_text(TIMER, encoding="utf-8")
    (folder / "timer.yml").write_text("- insert: [{id: timer, name: ./timer.mjs}]", encoding="utf-8")
    replies = [
        [call(f"{way}_{kind}", round=n) for n in range(rounds) for way in ("bridged", "native")]
        for kind, rounds in ROUNDS.items()
    ]
    results = dsh.run(*replies, options=("--profile", "ligui", "--patch", folder / "timer.yml"))
    assert all(result.startswith("Done.") for result in results), results
    return list(map(json.loads, (folder / "times.jsonl").read_text(encoding="utf-8").splitlines()))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        os.environ["DSH_HOME"] = str(Path(scratch, ".dsh"))
        server.save_as_default()
        times = measure(Path(scratch), server)
    for kind in ROUNDS:
        ours, theirs = (
            statistics.median(spent for name, spent in times if name == f"{way}_{kind}")
            for way in ("bridged", "native")
        )
        measured = f"{short(ours - theirs)} ms more: {short(ours)} ms; inside dsh {short(theirs)} ms"
        report(Figure(f"One call, {kind}", measured, f"under {LIMIT:g} ms more", ours - theirs < LIMIT))


if __name__ == "__main__":
    main()
