"""A list whose rows move without GTK being told, as in some file managers. Its heading reverses it, and F5 loads it."""

import sys

import gi
from reporting import report

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

names = [f"file {number}.txt" for number in range(int(sys.argv[2]))]
view = Gtk.TreeView(enable_search=False)
renderer = Gtk.CellRendererText()
column = Gtk.TreeViewColumn("Name", renderer)
column.set_cell_data_func(renderer, lambda _, cell, store, row, __: cell.set_property("text", names[store[row][0]]))
view.append_column(column)
view.set_headers_clickable(True)


def load():
    store = Gtk.ListStore(int)
    for place in range(len(names)):
        store.append([place])
    view.set_model(store)


def reverse(_):
    names.reverse()
    view.queue_draw()
    report(first=names[0])


def tell(selection):
    store, row = selection.get_selected()
    report(selected=row and names[store[row][0]])


column.connect("clicked", reverse)
view.get_selection().connect("changed", tell)
load()
window, scrolled = Gtk.Window(title="Sorted", default_width=300, default_height=200), Gtk.ScrolledWindow()
scrolled.add(view)
window.add(scrolled)
window.connect("key-press-event", lambda _, event: event.keyval == Gdk.KEY_F5 and load())
window.show_all()
Gtk.main()
