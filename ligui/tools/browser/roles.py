"""How HTML maps to ARIA roles, and how each kind of role is listed. The page's glue is handed these tables."""

CELLS = ("cell", "gridcell", "columnheader", "rowheader")

TABLES = {
    "tags": {
        **{tag: tag for tag in ("article", "button", "dialog", "form", "iframe", "img", "main", "meter", "table")},
        **{f"h{level}": "heading" for level in range(1, 7)},
        "aside": "complementary",
        "canvas": "img",
        "fieldset": "group",
        "frame": "iframe",
        "li": "listitem",
        "nav": "navigation",
        "output": "status",
        "progress": "progressbar",
        "summary": "button",
        "td": "cell",
        "textarea": "textbox",
        "th": "columnheader",
        "tr": "row",
    },
    "inputs": {
        **dict.fromkeys(("button", "file", "image", "reset", "submit"), "button"),
        "checkbox": "checkbox",
        "number": "spinbutton",
        "radio": "radio",
        "range": "slider",
        "search": "searchbox",
    },
    # Input types that are shown as a state, since they decide what the field takes.
    "notedTypes": ["password", "file", "date", "time", "datetime-local", "month", "week", "color"],
    # The child that names an element.
    "captions": {"fieldset": "legend", "table": "caption", "svg": "title"},
    # Pressed, and named by what they contain.
    "controls": [
        *("button", "link", "checkbox", "radio", "switch", "tab", "option", "treeitem"),
        *("menuitem", "menuitemcheckbox", "menuitemradio"),
    ],
    # Hold a value.
    "fields": ["textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "progressbar", "meter"],
    # Named by their text when they contain nothing else.
    "captioned": [*CELLS, "listitem", "status", "alert", "tooltip"],
    # Left out when empty.
    "needContent": ["listitem", "heading", "form", "group", "navigation", "article", "complementary", "img"],
    # Add a level and say nothing.
    "silent": ["none", "presentation", "generic", "rowgroup", "list", "paragraph", "separator", "document"],
    "unread": ["script", "style", "noscript", "template", "head", "title", "desc", "defs", "datalist"],
}
