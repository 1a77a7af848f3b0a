"""Reading where text is in a picture of a grid or a cell."""

from PIL import Image, ImageDraw, ImageFont

from ligui.tools.desktop.x11.atspi.ink import ink_in, written_part


def cell(text, width=120, paper=255, pen=0, left=2):
    picture = Image.new("L", (width, 22), paper)
    ImageDraw.Draw(picture).text((left, 2), text, pen, ImageFont.load_default(14))
    return picture


def test_a_text_is_the_same_when_selected_or_moved_and_one_digit_tells_it_from_another():
    plain = ink_in(cell("file 18.txt"))
    assert plain.is_like(ink_in(cell("file 18.txt", paper=120, pen=255, left=30)))
    assert not plain.is_like(ink_in(cell("file 13.txt")))
    assert ink_in(cell("")) is None


def test_a_text_may_be_cut_at_the_edge_or_by_an_ellipsis():
    cut = [ink_in(cell(text, 80)).may_be_cut for text in ("Minutes", "Minutes of May", "Minutes…")]
    assert cut == [False, True, True]


def test_grid_lines_are_not_writing():
    grid = Image.new("L", (400, 200), 255)
    for at in range(0, 400, 22):
        ImageDraw.Draw(grid).line([(at * 4, 0), (at * 4, 200)], 192)
        ImageDraw.Draw(grid).line([(0, at), (400, at)], 192)
    assert written_part(grid) is None
    grid.paste(cell("7", 20, pen=230).crop((0, 0, 20, 20)), (90, 45))
    found = written_part(grid)
    assert 90 < found.right < 110 and 45 < found.bottom < 66
