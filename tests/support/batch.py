"""Rows for the demo's order page."""

from collections import Counter


def orders(count, product="Brush"):
    return [{"order_no": f"N{n}", "customer": f"Shop {n}", "product": product, "quantity": n + 1} for n in range(count)]


def received(shop):
    return Counter(order["order_no"] for order in shop.orders)
