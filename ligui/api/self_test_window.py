"""The self-test's window on X11. Like the one of the Windows helper, it prints what happens to it as JSON lines."""

import json
import sys
import tkinter


def _report(**what: object) -> None:
    print(json.dumps(what), flush=True)


def _show(title: str) -> None:
    window = tkinter.Tk()
    window.title(title)
    text = tkinter.StringVar()
    text.trace_add("write", lambda *_: _report(text=text.get()))
    field = tkinter.Entry(textvariable=text, width=50)
    button = tkinter.Button(text="Press", command=lambda: _report(clicked=True))
    for widget in (field, button):
        widget.pack(padx=16, pady=12)
    field.bind("<KeyPress-Shift_L>", lambda _: _report(shift=True))
    field.bind("<KeyRelease-Shift_L>", lambda _: _report(shift=False))
    field.focus_set()

    def locate(_: object) -> None:
        left, top = button.winfo_rootx(), button.winfo_rooty()
        _report(button=[left + button.winfo_width() // 2, top + button.winfo_height() // 2])

    for event in ("<Configure>", "<Expose>"):
        window.bind(event, locate)
    window.mainloop()


if __name__ == "__main__":
    _show(sys.argv[1])
