"""A form with one of each common control. With a number, that many more widgets below it."""

import sys
import time

import gi
from reporting import report

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

window = Gtk.Window(title="GTK form", default_width=700, default_height=640)
grid = Gtk.Grid(column_spacing=8, row_spacing=4)
rows = iter(range(100))


def row(text, widget, tied=True):
    label, top = Gtk.Label(label=text), next(rows)
    if tied:
        label.set_mnemonic_widget(widget)
    grid.attach(label, 0, top, 1, 1)
    grid.attach(widget, 1, top, 1, 1)
    return widget


def button(text, action):
    made = Gtk.Button(label=text)
    made.connect("clicked", action)
    grid.attach(made, 1, next(rows), 1, 1)
    return made


def entry(label, name, tied=True, **options):
    made = row(label, Gtk.Entry(hexpand=True, **options), tied)
    made.connect("changed", lambda _: report(**{name: made.get_text()}))
    return made


def interrupt(_):
    dialog = Gtk.Dialog(title="Interruption", transient_for=window, modal=True)
    stolen = Gtk.Entry()
    stolen.connect("changed", lambda _: report(stolen=stolen.get_text()))
    dialog.get_content_area().add(stolen)
    dialog.show_all()


def think(_):
    time.sleep(0.5)
    status.set_text("Thought it over")


def play(_):
    GLib.timeout_add(16, lambda: video.set_fraction(time.monotonic() % 1) or video.queue_draw() or True)


entry("Customer", "customer").connect("activate", interrupt)
entry("City", "city", tied=False)
entry("PIN", "pin", visibility=False, text="hunter2")
amount = row("Amount", Gtk.SpinButton.new_with_range(0, 100, 1))
amount.connect("value-changed", lambda _: report(amount=amount.get_value()))
colour = row("Colour", Gtk.ComboBoxText())
for name in ("Red", "Green"):
    colour.append_text(name)
colour.set_active(0)
colour.connect("changed", lambda _: report(colour=colour.get_active_text()))
grid.attach(Gtk.CheckButton(label="Urgent", active=True), 1, next(rows), 1, 1)
button("Send", lambda _: report(sent=True))
button("Delete", print).set_sensitive(False)
button("Think", think)
button("Play", play)
video, status = row("Video", Gtk.ProgressBar()), Gtk.Label(label="Idle")
grid.attach(status, 1, next(rows), 1, 1)

many = Gtk.Grid()
for number in range(int(sys.argv[2]) if len(sys.argv) > 2 else 0):
    kind = (Gtk.Button, Gtk.Label, Gtk.CheckButton)[number % 3]
    many.attach(kind(label=f"Item {number}"), number % 12, number // 12, 1, 1)
scrolled = Gtk.ScrolledWindow(vexpand=True)
scrolled.add(many)
grid.attach(scrolled, 0, next(rows), 2, 1)
window.add(grid)
window.show_all()
Gtk.main()
