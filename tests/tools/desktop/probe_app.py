"""Usage: probe_app.py form|notes|game NAME LOG. Runs on the system's Python, and logs what happens to it."""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import GLib  # noqa: E402

kind, name, log = sys.argv[1:]
GLib.set_prgname(name)
from gi.repository import Gdk, Gtk  # noqa: E402

window = Gtk.Window(title=name.title())
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, margin=12)
held = set()


def note(what, value):
    with Path(log).open("a", encoding="utf-8") as file:
        print(json.dumps([what, value]), file=file)


def add(widget, label=None):
    if label:
        widget.get_accessible().set_name(label)
    column.add(widget)
    return widget


def entry(label, **properties):
    widget = add(Gtk.Entry(**properties), label)
    widget.connect("changed", lambda _: note(label, widget.get_text()))
    return widget


def button(label, then=lambda: None, **properties):
    widget = add(Gtk.Button(label=label, **properties))
    widget.connect("clicked", lambda _: (note("pressed", label), then()))
    return widget


def pad(size):
    """Blank, so that nothing but position tells its spots apart."""
    widget = add(Gtk.EventBox(width_request=size[0], height_request=size[1]))
    widget.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.POINTER_MOTION_MASK)
    widget.connect("button-press-event", lambda _, event: note("down", [event.button, int(event.x), int(event.y)]))
    widget.connect("button-release-event", lambda _, event: note("up", [event.button, int(event.x), int(event.y)]))
    widget.connect("scroll-event", lambda _, event: note("scroll", event.direction.value_nick))
    return widget


def on_key(_, event, down):
    unshifted = Gdk.Keymap.get_for_display(window.get_display()).get_entries_for_keycode(event.hardware_keycode)[2]
    key = Gdk.keyval_name(unshifted[0] if unshifted else event.keyval)
    if down != (key in held):
        (held.add if down else held.discard)(key)
        note("held", sorted(held))


def form():
    customer = entry("Customer")
    entry("Password", visibility=False)
    entry("Code", max_length=4)
    gift = add(Gtk.CheckButton(label="Gift"))
    gift.connect("toggled", lambda _: note("Gift", gift.get_active()))
    count = add(Gtk.SpinButton.new_with_range(0, 99, 0.5), "Count")
    count.connect("value-changed", lambda _: note("Count", count.get_value()))
    button("Submit", lambda: note("submitted", customer.get_text()))
    button("Locked", sensitive=False)
    button("Mark", lambda: window.set_title("⟦ligui⟧ " + window.get_title()))
    tiny = add(Gtk.EventBox(width_request=12, height_request=12, halign=Gtk.Align.CENTER))
    tiny.add(Gtk.Image.new_from_pixbuf(red_square()))
    tiny.connect("button-press-event", lambda *_: note("pressed", "tiny"))
    pad((400, 160))


def red_square():
    from gi.repository import GdkPixbuf

    square = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 12, 12)
    square.fill(0xFF0000FF)
    return square


def notes():
    add(Gtk.ScrolledWindow(width_request=400, height_request=200, child=Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)))
    button("Press", can_focus=False)


def game():
    """Never still. The player walks while W is down, and turns with the mouse."""
    area, player = pad((600, 400)), Gtk.Label(label="frame 0")
    area.add(player)
    state = {"frame": 0, "walked": 0}

    def tick():
        state["frame"] += 1
        if "w" in held:
            state["walked"] += 1
            note("walked", state["walked"])
        player.set_text(f"frame {state['frame']} walked {state['walked']}")
        player.set_margin_start(state["frame"] * 3 % 300)
        return True

    area.connect("motion-notify-event", lambda _, event: note("pointer", [int(event.x_root), int(event.y_root)]))
    GLib.timeout_add(16, tick)


{"form": form, "notes": notes, "game": game}[kind]()
window.add(column)
window.connect("key-press-event", on_key, True)
window.connect("key-release-event", on_key, False)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
