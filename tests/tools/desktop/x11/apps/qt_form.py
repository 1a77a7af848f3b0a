from PyQt5 import QtWidgets
from reporting import report

app = QtWidgets.QApplication([])
window = QtWidgets.QWidget(windowTitle="Qt form")
form = QtWidgets.QFormLayout(window)
form.addRow("&Customer", QtWidgets.QLineEdit(textChanged=lambda text: report(customer=text)))
form.addRow("&PIN", QtWidgets.QLineEdit("hunter2", echoMode=QtWidgets.QLineEdit.Password))
form.addRow(QtWidgets.QPushButton("Send", clicked=lambda: report(sent=True)))
window.show()
app.exec()
