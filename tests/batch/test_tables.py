import datetime
from functools import partial

import openpyxl
import pandas
import pytest

from ligui.batch.cell_formats import shown
from ligui.batch.grids import grids_of
from ligui.batch.items import Field, Layout, items_of
from ligui.batch.table import find_table
from ligui.core.errors import UsageError
from ligui.workflows.parameters import as_text

FIELDS = [Field("order_no", "order_no"), Field("customer", "customer")]
CLEAN = [{"order_no": "007", "customer": "厉鬼, Ltd"}, {"order_no": "12", "customer": "Bo"}]


def read(source, fields=FIELDS, sheet=None, encoding=None, **options):
    layout = Layout(fields=fields, check=len, **options)
    table = find_table(grids_of(source, partial(as_text, "cell"), sheet, encoding), layout.columns)
    return [item.values for item in items_of(table, layout)]


def saved(folder, text, name="t.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def workbook(folder, *rows, change=lambda page: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


@pytest.mark.parametrize(
    "text",
    [
        'order_no,customer\n007,"厉鬼, Ltd"\n12,Bo',
        "\ufefforder_no;customer\r\n007;厉鬼, Ltd\r\n12;Bo\r\n",
        "sep=;\norder_no;customer\n007;厉鬼, Ltd\n12;Bo\n",
        "Orders, March, all, regions\n\n ORDER No.\tCustomer\t\n007\t厉鬼, Ltd\t\n\t\t\n12\tBo\t\n\n",
        'order_no, customer\n007, "厉鬼, Ltd"\n12, Bo\n',
        'customer,order_no\r"厉鬼, Ltd",007\rcustomer,order_no\rBo,12\r',
    ],
)
def test_text_files_as_people_save_them(tmp_path, text):
    assert read(saved(tmp_path, text)) == CLEAN


def test_json_lines_frames_and_dicts(tmp_path):
    lines = '{"Order No": "007", "customer": "厉鬼, Ltd"}\n\n{"Order No": 12.0, "customer": "Bo"}\n'
    assert read(saved(tmp_path, lines, "t.jsonl")) == read(iter(CLEAN)) == CLEAN
    assert read(pandas.DataFrame(CLEAN).set_index("order_no")) == CLEAN
    frame = pandas.DataFrame({"order_no": [12, None], "customer": pandas.to_datetime([None, "2026-03-04"])})
    assert read(frame) == [{"order_no": "12", "customer": ""}, {"order_no": "", "customer": "2026-03-04"}]


def test_another_encoding_is_named_and_can_be_given(tmp_path):
    path = saved(tmp_path, 'order_no,customer\n007,"厉鬼, Ltd"\n12,Bo', encoding="gb18030")
    with pytest.raises(UsageError, match=r"--encoding.*gb18030"):
        read(path)
    assert read(path, encoding="gb18030") == CLEAN


def test_a_workbook_reads_as_it_looks(tmp_path):
    def pad(page):
        page["A4"].number_format = "000"
        page["A1048576"].number_format = "0"

    rows = [["Orders"], [], ["Order no", "Customer"], [7, "厉鬼, Ltd"], [], [12.0, datetime.datetime(2026, 3, 4)]]
    assert read(workbook(tmp_path, *rows, change=pad)) == [CLEAN[0], {"order_no": "12", "customer": "2026-03-04"}]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (12.5, "0.00", "12.50"),
        (2.675, "0.00", "2.68"),
        (-1234.5, "#,##0.00_);(#,##0.00)", "-1,234.50"),
        (0.125, "0.0%", "12.5%"),
        (1.5, "0.0#", "1.5"),
        (1234567, "000\\-00000", "012-34567"),
        (1234567890123456, "0", "1234567890123456"),
        (5, '"INV-"0000', "INV-0005"),
        (9.5, "[$€-407] #,##0.00", "€ 9.50"),
        (datetime.datetime(2026, 3, 4), "dd/mm/yyyy", "04/03/2026"),
        (datetime.datetime(2026, 3, 4), 'yyyy"年"m"月"d"日"', "2026年3月4日"),
        (datetime.datetime(2026, 3, 4, 15, 7), "d-mmm-yy h:mm AM/PM", "4-Mar-26 3:07 PM"),
        (datetime.time(9, 5), "hh:mm", "09:05"),
        (0.5, "# ?/?", None),
    ],
)
def test_cell_formats(value, code, text):
    assert shown(value, code) == text


def test_every_faulty_cell_is_named_by_its_address_before_anything_runs(tmp_path):
    path = workbook(tmp_path, ["order_no", "customer", "x"], [1, "#N/A"], [2, "=A1"], [3, "Bo", "#REF!"], [3, "Cy"])
    with pytest.raises(UsageError) as refused:
        read(path, key="order_no")
    told = str(refused.value)
    assert all(part in told for part in ("B2 holds the error #N/A", "B3 holds a formula", "A5 repeats the key"))
    assert "#REF" not in told


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("order_no,custmer\n1,a\n", 'no column named customer. Did you mean "custmer"'),
        ("order_no,customer\n1,Ada, Ltd\n", "row 2 has 3 cells"),
        ('order_no,customer\n1,"Ada\n2,Bo\n', "line 2: a quote is not closed"),
        ("order_no,customer,sum\n1,Ada,3\nTotal,,3\n", "row 3 is a total"),
        ("order_no,customer\n1.23457E+15,Ada\n", "rounded"),
        ("order_no,customer,Customer\n1,a,b\n", "two columns"),
        ("order_no,customer,kg\n,n/a,kg\n1,C1,3\n2,C2,4\n", "row 2 holds units"),
        ("order_no,customer\n1,Ada\0\n", "control code"),
        ("", "is empty"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_the_cause(tmp_path, text, told):
    with pytest.raises(UsageError, match=told):
        read(saved(tmp_path, text))


def test_two_fitting_sheets_are_not_guessed_between(tmp_path):
    def copy(page):
        page.parent.copy_worksheet(page).title = "April"
        page.parent["April"]["B2"] = "Cy"

    path = workbook(tmp_path, ["order_no", "customer"], [1, "Bo"], change=copy)
    with pytest.raises(UsageError, match="--sheet"):
        read(path)
    assert read(path, sheet="April") == [{"order_no": "1", "customer": "Cy"}]


def test_groups_from_merged_cells_and_from_their_csv(tmp_path):
    def merge(page):
        page.merge_cells("A2:A3")
        page.merge_cells("B2:B3")

    rows = [["order_no", "customer", "item"], [1, "Ada", "tea"], [None, None, "jam"], [2, "Bo", "oil"]]
    lines = partial(read, fields=[*FIELDS, Field("item", "item", in_list="lines")], group_by="order_no")
    expected = [
        {"order_no": "1", "customer": "Ada", "lines": [{"item": "tea"}, {"item": "jam"}]},
        {"order_no": "2", "customer": "Bo", "lines": [{"item": "oil"}]},
    ]
    assert lines(workbook(tmp_path, *rows, change=merge)) == expected
    assert lines(saved(tmp_path, "order_no,customer,item\n1,Ada,tea\n,,jam\n2,Bo,oil\n")) == expected
    with pytest.raises(UsageError, match="differs from row 2"):
        lines(saved(tmp_path, "order_no,customer,item\n1,Ada,tea\n1,Cy,jam\n"))


@pytest.mark.parametrize(
    ("lines", "told"),
    [('{"order_no": Infinity, "customer": "Bo"}', "infinite"), ("[\n{}\n]", "line 1.*on each line")],
)
def test_json_lines_that_cannot_be_typed(tmp_path, lines, told):
    with pytest.raises(UsageError, match=told):
        read(saved(tmp_path, lines, "t.jsonl"))


def test_a_long_workbook_is_refused_before_it_is_loaded(tmp_path, monkeypatch):
    path = workbook(tmp_path, ["order_no", "customer"], *[[n, "Bo"] for n in range(3)])
    monkeypatch.setattr("ligui.batch.grids.MAX_ROWS", 3)
    monkeypatch.delattr(openpyxl, "load_workbook")
    with pytest.raises(UsageError, match="limit of 3 rows"):
        read(path)


def test_an_endless_table_is_refused():
    with pytest.raises(UsageError, match="200,000 rows"):
        read(iter(lambda: CLEAN[0], None))
