"""A scan and its review for someone else: a report to read, a workbook, and plain values for a program."""

from mlosr.workbench.scan.handover.document import report
from mlosr.workbench.scan.handover.sheets import workbook
from mlosr.workbench.scan.handover.values import as_dict

__all__ = ["as_dict", "report", "workbook"]
