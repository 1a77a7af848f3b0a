"""Usage: order_app.py FOLDER. A GTK form with unnamed fields, laid out as FOLDER/layout.json says."""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib  # noqa: E402

GLib.set_prgname("orders")
from gi.repository import Gtk  # noqa: E402

folder = Path(sys.argv[1])
layout = json.loads((folder / "layout.json").read_text(encoding="utf-8"))
window, grid = Gtk.Window(title="Orders"), Gtk.Grid(row_spacing=8, column_spacing=8, margin=12)
entries = {name: Gtk.Entry(text=layout.get("prefilled", "")) for name in layout["fields"]}
notes, status, save = Gtk.TextView(height_request=60), Gtk.Label(label="Ready"), Gtk.Button(label="Save")


def store():
    if layout.get("refuses"):
        return Gtk.MessageDialog(transient_for=window, title="Error", text="No stock").show()
    order = {name: entry.get_text() for name, entry in entries.items()} | {"Notes": notes.get_buffer().props.text}
    with (folder / "orders.jsonl").open("a", encoding="utf-8") as file:
        print(json.dumps(order), file=file)
    return Gtk.main_quit() if layout.get("quits") else status.set_text(f"Saved for {order['Customer']}")


rows = [*entries.items(), ("Notes", notes)]
for row, (name, _) in enumerate(rows):
    grid.attach(Gtk.Label(label=f"{name}:"), 0, row, 1, 1)
for row, (_, field) in enumerate(rows):
    grid.attach(field, 1, row, 1, 1)
grid.attach(save, 1, len(rows), 1, 1)
grid.attach(status, 0, len(rows) + 1, 2, 1)
for entry in entries.values():
    entry.connect("activate", lambda _: store())
save.connect("clicked", lambda _: GLib.timeout_add(layout.get("delay", 0), store))
window.add(grid)
window.move(*layout.get("at", (50, 50)))
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
