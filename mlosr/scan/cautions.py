"""The reasons to doubt a scan, which Python, the command, the JSON and the page all give."""

from mlosr._core.wording import listed
from mlosr.io.options import option
from mlosr.scan.findings import Findings
from mlosr.scan.inputs import Pair

_OPTION_OF_ROLE = {"number": "numeric", "category": "categorical", "text": "text"}


def cautions_of(pair: Pair, findings: Findings) -> list[str]:
    said = []
    if left_out := list(pair.left_out):
        keep = option(_OPTION_OF_ROLE[pair.left_out[left_out[0]]], left_out[0])
        each = "it" if len(left_out) == 1 else "each"
        said.append(
            f"Left out {listed(left_out)}, as {each} tells new rows from labelled ones whatever they are "
            f"about. To keep {'it' if len(left_out) == 1 else 'one'}, pass {keep}."
        )
    if columns := findings.separating:
        said.append(
            f"One column is enough to tell the new rows from the labelled ones: {listed(columns)}. "
            f"Unless that marks a new label, it spoils this result: pass {option('ignore', columns[0])}."
        )
    if error := pair.batch_tags.error:
        said.append(f"The batch's own tags were not read, so no row of it can be kept yet. {error}")
    for file in dict.fromkeys([pair.labelled_file, pair.batch_file]):
        said += [f"On reading {file.table.file_name}: {warning}" for warning in file.warnings]
    return [*said, *findings.scan.cautions]
