"""One recording, replayed on pages that have changed. Each gives the right order or none."""

import time

import pytest

from ligui.api.workflow_run import WorkflowHalted
from tests.support.browser import Site
from tests.support.workflows import FIELDS, ORDER, RECEIVED, RECORDED, SAVE, form, open_shop, order_calls, record

CUSTOMER, ADDRESS, PRODUCT, QUANTITY = FIELDS.values()
REST = (ADDRESS, PRODUCT, QUANTITY)
SELECT = '<select name="product"><option>Tea<option>Rice<option>Ink</select>'
CONTROLS = {"Customer": '<input name="customer">', "Address 1": '<input name="address">'}
CONTROLS |= {"Product": SELECT, "Quantity": '<input name="qty">'}


def script(code):
    return f"<script>const form = document.forms[0]; {code}</script>"


def slowly(page):
    return lambda visit: time.sleep(0.6) or page


SURVIVED = {
    "reordered": form(QUANTITY, PRODUCT, ADDRESS, CUSTOMER),
    "button first": form(SAVE, *FIELDS.values(), save=""),
    "button moved": form(save='<button style="position:fixed;right:9px;bottom:9px">Save</button>'),
    "below the fold": form(before='<div style="height:3000px"></div>'),
    "zoomed": form(before="<style>body{zoom:1.7;font-family:serif;background:#222;color:#eee}</style>"),
    "right to left": form(before="<style>body{direction:rtl}</style>"),
    "wrapped": form(*(f"<fieldset><div><div>{field}</div></div></fieldset>" for field in FIELDS.values())),
    "a new field": form('<p><label>Customer code <input id="new"></label>', *FIELDS.values()),
    "a new button": form(save=f'<button formaction="/wrong">Save draft</button>{SAVE}'),
    "decorated labels": form(CUSTOMER.replace("Customer", "CUSTOMER: *"), *REST),
    "placeholder for label": form('<input name="customer" placeholder="Customer">', *REST),
    "labels not linked": form(*(f"<p><span>{label}</span> {control}" for label, control in CONTROLS.items())),
    "input for button": form(save='<input type="submit" value="Save">'),
    "options reordered": form(CUSTOMER, ADDRESS, PRODUCT.replace("<option>Tea", "<option>Ink pad"), QUANTITY),
    "prefilled": form(CUSTOMER.replace("<input", '<input value="Ada"'), *REST),
    "slow server": slowly(form()),
    "drawn late": form(after=script("form.hidden = true; setTimeout(() => form.hidden = false, 600)")),
    "enabled late": form(
        after=script(
            "const b = form.querySelector('button'); b.disabled = true; setTimeout(() => b.disabled = false, 900)"
        )
    ),
    "a hidden twin": form(before='<button hidden onclick="fetch(`/wrong`)">Save</button>'),
    "the last run's banner": form(before="<p role=status>Order 99 saved for Bo Chen</p>"),
    "in a frame": '<iframe src="/inner" width="700" height="500"></iframe>',
}
HALTED = {
    "button renamed": form(save="<button>Delete</button>"),
    "button doubled": form(save=f'<button formaction="/wrong">Save</button>{SAVE}'),
    "field removed": form(*REST),
    "field doubled": form(CUSTOMER.replace("customer", "other"), *FIELDS.values()),
    "option removed": form(CUSTOMER, ADDRESS, PRODUCT.replace("<option>Ink", "<option>Ink pad"), QUANTITY),
    "field too short": form(CUSTOMER.replace("<input", '<input maxlength="4"'), *REST),
    "field overwritten": form(after=script("form.product.onchange = () => form.customer.value = 'Walk-in'")),
    "covered": form(after='<div style="position:fixed;inset:0" onclick="fetch(`/wrong`)"></div>'),
    "signed out": '<form method="post" action="/wrong"><label>User <input></label><button>Save</button></form>',
}


@pytest.fixture(scope="module")
def recorded(shared_browser):
    site = open_shop(Site())
    yield site, record(order_calls(site), RECORDED, browser=shared_browser)
    site.close()


@pytest.fixture
def shop(recorded):
    site, flow = recorded
    site.visits.clear()
    site.pages["/inner"] = form()
    yield site, flow
    assert "/wrong" not in [visit.path for visit in site.visits]


@pytest.mark.parametrize("change", SURVIVED)
def test_the_right_order_arrives(shop, browser, change):
    site, flow = shop
    site.pages["/"] = SURVIVED[change]
    assert flow.run(ORDER, browser=browser, wait=30).status == "done"
    assert site.posts == [RECEIVED]


def test_another_screen_size(shop, browser):
    site, flow = shop
    site.pages["/"] = form()
    browser.page.set_viewport_size({"width": 360, "height": 200})
    assert flow.run(ORDER, browser=browser).status == "done"
    assert site.posts == [RECEIVED]


@pytest.mark.parametrize("change", HALTED)
def test_it_halts_with_nothing_submitted(shop, browser, change):
    site, flow = shop
    site.pages["/"] = HALTED[change]
    with pytest.raises(WorkflowHalted) as halted:
        flow.run(ORDER, browser=browser, wait=0.3)
    assert halted.value.picture.data
    assert site.posts == []


def test_a_refusal_in_nearly_the_same_words_is_no_success(shop, browser, monkeypatch):
    site, flow = shop
    site.pages["/"] = form()
    monkeypatch.setitem(site.pages, "/orders", "<p role=status>Order not saved for Bo Chen</p>")
    with pytest.raises(WorkflowHalted, match="Order not saved"):
        flow.run(ORDER, browser=browser, wait=1)


def test_the_same_form_on_another_site_gets_nothing(shop, browser, other_site):
    site, flow = shop
    site.pages["/"] = (302, {"Location": open_shop(other_site).url}, "")
    with pytest.raises(WorkflowHalted, match="belongs to"):
        flow.run(ORDER, browser=browser, wait=0.3)
    assert other_site.posts == []
