"""A long table, a list with wide options, tabs, and two docked panels of which one is behind the other."""

from PyQt5 import QtCore, QtWidgets
from reporting import report

app = QtWidgets.QApplication([])
window, page, tabs = QtWidgets.QMainWindow(windowTitle="Stock"), QtWidgets.QWidget(), QtWidgets.QTabWidget()
form = QtWidgets.QFormLayout(page)
form.addRow("&Filter", QtWidgets.QLineEdit())
shelf = QtWidgets.QComboBox(maximumWidth=90, currentTextChanged=lambda text: report(shelf=text))
shelf.addItems([*(f"Shelf {number}" for number in range(30)), "A shelf whose name is far wider than the list is"])
form.addRow("&Shelf", shelf)
table = QtWidgets.QTableWidget(400, 2, cellClicked=lambda row, column: report(clicked=[row, column]))
table.setHorizontalHeaderLabels(["Item", "Count"])
for row in range(400):
    for column, text in enumerate([f"Item {row}", str(row * 3)]):
        table.setItem(row, column, QtWidgets.QTableWidgetItem(text))
form.addRow(table)
tabs.addTab(page, "Items")
window.setCentralWidget(tabs)
docks = [QtWidgets.QDockWidget(title) for title in ("Behind", "Places")]
tree = QtWidgets.QTreeWidget(itemClicked=lambda item: report(place=item.text(0)))
tree.setHeaderLabels(["Town", "Code"])
tree.addTopLevelItems([QtWidgets.QTreeWidgetItem(texts) for texts in (["Oslo", "NO"], ["Lima", "PE"])])
for dock, content in zip(docks, [QtWidgets.QPushButton("Unseen"), tree], strict=True):
    dock.setWidget(content)
    window.addDockWidget(QtCore.Qt.RightDockWidgetArea, dock)
window.tabifyDockWidget(*docks)
window.resize(700, 400)
window.show()
app.exec()
