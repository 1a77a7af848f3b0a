import tkinter

from reporting import report

root = tkinter.Tk()
root.title("Tk form")
text = tkinter.StringVar()
text.trace_add("write", lambda *_: report(customer=text.get()))
entry = tkinter.Entry(root, textvariable=text, width=60)
entry.pack(padx=40, pady=40)
entry.focus_set()
root.mainloop()
