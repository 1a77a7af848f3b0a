"""A splash screen, and then a list that is wider than its window, whose first row F2 renames in a dialog.

As in an office suite, Tab is acted on only after other work, and keys that follow it can overtake it.
"""

import time

import gi
from reporting import report

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

store = Gtk.ListStore(str, str, str)
for name in ("a.txt", "b.txt"):
    store.append([name, f"size of {name}", f"owner of {name}"])
view = Gtk.TreeView(model=store, enable_search=False)
for index, title in enumerate(["Name", "Size", "Owner"]):
    column = Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index)
    column.set_min_width(200)
    view.append_column(column)
heard = []


def hear(text):
    heard.append(text)
    report(heard="".join(heard))


def rename():
    dialog, entry = Gtk.Dialog(title="Rename", transient_for=window, modal=True), Gtk.Entry()
    dialog.get_content_area().add(entry)
    entry.connect("activate", lambda _: GLib.timeout_add(200, finish, dialog, entry.get_text()))
    dialog.show_all()


def finish(dialog, name):
    store[0][0] = name
    dialog.destroy()


def press(_, event):
    if event.keyval == Gdk.KEY_F2:
        rename()
    elif event.keyval == Gdk.KEY_Tab:
        GLib.idle_add(work)
    else:
        hear(event.string)
    return True


def work():
    end = time.process_time() + 0.005
    while time.process_time() < end:
        pass
    GLib.idle_add(hear, "\t")


def ask(*_):
    """Only once something was typed."""
    if not heard:
        return False
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Save the changes?")
    dialog.add_buttons("Save", 1, "Cancel", 2, "Do_n\u2019t Save", 3)
    report(answer=(answer := dialog.run()))
    dialog.destroy()
    return answer == 2


window, scrolled = Gtk.Window(title="Files", default_width=300, default_height=200), Gtk.ScrolledWindow()
scrolled.add(view)
window.add(scrolled)
window.connect("key-press-event", press)
window.connect("delete-event", ask)
window.connect("destroy", Gtk.main_quit)
splash = Gtk.Window(title="Starting", type_hint=Gdk.WindowTypeHint.SPLASHSCREEN)
splash.show()
GLib.timeout_add(300, lambda: window.show_all() or splash.destroy())
Gtk.main()
work()
report(quit=True)
