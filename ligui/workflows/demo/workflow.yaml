version: 1
name: enter-order
description: Enter an order on the demo's order page.
site: "${url}"
parameters:
  url: {description: Where the order page is}
  order_no: {example: A-1001}
  customer: {example: Harbour Books}
  product: {example: Jasmine tea}
  quantity: {example: "12"}
  notes: {default: ""}
steps:
  - browser.navigate: {url: "${url}"}
  - browser.type: {target: {role: textbox, name: Order number}, text: "${order_no}"}
  - browser.type: {target: {role: textbox, name: Customer}, text: "${customer}"}
  - browser.select_option: {target: {role: combobox, name: Product}, values: ["${product}"]}
  - browser.type: {target: {role: spinbutton, name: Quantity}, text: "${quantity}"}
  - browser.type: {target: {role: textbox, name: Notes}, text: "${notes}"}
  - browser.click: {target: {role: button, name: Save order}}
  - check: {says: "Order ${order_no} saved. Receipt ${*}"}
  - read: {into: receipt, shows: "saved. Receipt ${?}"}
