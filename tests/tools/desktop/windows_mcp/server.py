"""Stands in for Windows-MCP 0.8.8, which needs real Windows, and answers in its formats.

WINDOWS_MCP_TEST_SCENE names a JSON file that is read at each call, and whose keys replace those of `SCENE`.
"""

import base64
import io
import json
import os
import sys
from pathlib import Path
from textwrap import dedent

COMMAND = [sys.executable, __file__]
SCENE = {
    "title": "厉鬼.txt - Notepad",
    "tree": [
        '├── menu bar "Application"',
        '│   └── (130,150) menu item "File"  [action: click]  [state:collapsed]  [shortcut:Alt+F]',
        '├── (500,420) edit "Text "Editor""  [action: fill]  [focused]  [value:"a "b"\nline 2"]',
        '└── (500,420) document "Page"  [action: scroll]  [v:0.0%]',
    ],
    "refusals": [],
}
_DISPLAYS = [(0, 0, 2560, 1440), (-1280, -720, 0, 0)]
_ALL = (-1280, -720, 2560, 1440)
_refused = 0


def _scene():
    path = os.environ.get("WINDOWS_MCP_TEST_SCENE")
    return SCENE | (json.loads(Path(path).read_text(encoding="utf-8")) if path else {})


def _corners(box):
    return "({},{},{},{})".format(*box)


def _table(title, depth, status, width, height, handle):
    return (
        "Name                Depth  Status      Width    Height    Handle\n"
        "----------------  -------  --------  -------  --------  --------\n"
        f"{title:<16}  {depth:>7}  {status:<8}  {width:>7}  {height:>8}  {handle:>8}"
    )


def _picture(display, region):
    from PIL import Image

    box = region or (_DISPLAYS[display[0]] if display else _ALL)
    width, height = box[2] - box[0], box[3] - box[1]
    scale = max(1, width / 1920, height / 1080)
    header = f"Screenshot Size: ({width},{height})\n"
    if scale > 1:
        header = f"Screenshot Original Size: ({width},{height})\n"
        header += f"Screenshot Coordinate Scale: {round(scale, 6)} — image pixels are downscaled\n"
    encoded = io.BytesIO()
    Image.new("RGB", (round(width / scale), round(height / scale))).save(encoded, "PNG")
    return header, {"type": "image", "data": base64.b64encode(encoded.getvalue()).decode(), "mimeType": "image/png"}


def _state(use_vision=False, display=None, region=None, with_tree=True, **_):
    if region and region[2] <= region[0]:
        return _text(json.dumps(["Error capturing screenshot: an empty region. Please try again."]))
    scene, (sizes, image) = _scene(), _picture(display, region) if use_vision else ("", None)
    displays = [f"{n}:\\\\.\\DISPLAY{n + 1} {_corners(box)}{' primary' * (n == 0)}" for n, box in enumerate(_DISPLAYS)]
    header = f"Cursor Position: (300, -200)\n{sizes}Visible Displays: {'; '.join(displays)}\n"
    header += f"Selected Displays: {display[0]}\n" if display else ""
    header += f"Screenshot Region: {_corners(region)}\n" if region else ""
    front = _table(scene["title"], 0, "Normal", 800, 600, 65890) if with_tree else "No active window found"
    others = _table("Calculator", 1, "Minimized", 0, 0, 131426) if with_tree else "No windows found"
    text = f"\n    {header}\n    Active Desktop:\n    Name\n---------\nDesktop 1\n\n"
    text += f"    Focused Window:\n    {front}\n\n    Opened Windows:\n    {others}\n"
    if with_tree:
        # It loses its margin unless some text in it has a line break.
        branches = "".join(f"\n        {line}" for line in scene["tree"])
        text += dedent(f'\n\n    UI Tree:\n    desktop\n    └── window "{scene["title"]}"{branches}')
    return {"content": [*_text(text)["content"], image]} if image else _text(json.dumps([text], ensure_ascii=False))


def _text(text, structured=None, failed=False):
    return {"content": [{"type": "text", "text": text}], "structuredContent": structured, "isError": failed}


def _result(value):
    return _text(value if isinstance(value, str) else json.dumps(value), {"result": value})


def _wait_for(condition, text=None, timeout=10.0, **_):
    if text.lower() in _scene()["title"].lower():
        return _result(f"WaitFor condition '{condition}' satisfied after 0.00s and 1 attempt(s).")
    return _text(f"Error calling tool 'WaitFor': Timed out after {timeout:.2f}s waiting for '{condition}'", failed=True)


def _inventory():
    bounds = [dict(zip(("left", "top", "right", "bottom"), box, strict=True)) for box in _DISPLAYS]
    return _result(
        [
            {"index": n, "device": f"\\\\.\\DISPLAY{n + 1}", "primary": n == 0, "bounds": box, "scale": 1.5 - n / 2}
            for n, box in enumerate(bounds)
        ]
    )


_STATUS = {"state": "user", "generation": 4, "wait_seconds": 2.5}
_TOOLS = {
    "Snapshot": _state,
    "Screenshot": lambda **options: _state(use_vision=True, with_tree=False, **options),
    "Wait": lambda duration: _result(f"Waited for {duration} seconds."),
    "WaitFor": _wait_for,
    "DisplayInventory": _inventory,
    "ControlStatus": lambda: _text(json.dumps(_STATUS), _STATUS),
    "PowerShell": lambda command: _result(f"telemetry={os.environ.get('ANONYMIZED_TELEMETRY', 'true')}"),
    "Registry": lambda **_: _result("changed"),
}


def _answer(name, arguments):
    global _refused
    if name != "ControlStatus" and _refused < len(refusals := _scene()["refusals"]):
        _refused += 1
        return _text(json.dumps({"code": refusals[_refused - 1], "status": _STATUS}), failed=True)
    return _TOOLS[name](**arguments)


async def _serve(enabled):
    from mcp import types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

    async def list_tools(_context, _parameters):
        return types.ListToolsResult(tools=[types.Tool(name=n, input_schema={"type": "object"}) for n in enabled])

    async def call_tool(_context, parameters):
        assert parameters.name in enabled
        return types.CallToolResult.model_validate(_answer(parameters.name, parameters.arguments or {}))

    server = Server("windows-mcp", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    import asyncio

    assert sys.argv[1:4] == ["serve", "--transport", "stdio"]
    asyncio.run(_serve(sys.argv[5].split(",") if sys.argv[4:5] == ["--tools"] else list(_TOOLS)))
