"""A scan and its review for someone else: a report to read, a workbook, and plain values for a program."""

from mlosr.scan.report.document import as_html
from mlosr.scan.report.sheets import workbook
from mlosr.scan.report.values import as_dict

__all__ = ["as_dict", "as_html", "workbook"]
