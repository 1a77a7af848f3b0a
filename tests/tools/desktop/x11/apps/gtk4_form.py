import sys

import gi
from reporting import report

gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

grid = Gtk.Grid()
for top, (label, options) in enumerate([("Customer", {}), ("PIN", {"text": "hunter2", "visibility": False})]):
    grid.attach(Gtk.Label(label=label), 0, top, 1, 1)
    grid.attach(Gtk.Entry(**options), 1, top, 1, 1)
send = Gtk.Button(label="Send")
send.connect("clicked", lambda _: report(sent=True))
grid.attach(send, 1, 2, 1, 1)
if sys.argv[2:] == ["padded"]:
    css = Gtk.CssProvider()
    css.load_from_file(Gio.File.new_for_path(__file__.replace("gtk4_form.py", "padded.css")))
    Gtk.StyleContext.add_provider_for_display(Gdk.Display.get_default(), css, 800)
Gtk.Window(title="GTK 4 form", child=grid).present()
GLib.MainLoop().run()
