"""A finished run as HTML: a whole page, or the small record that a notebook keeps."""

from ligui.views.report.notebook import notebook_record
from ligui.views.report.page import report_page

__all__ = ["notebook_record", "report_page"]
