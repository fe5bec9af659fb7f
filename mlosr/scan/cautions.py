"""The reasons to doubt a scan, which Python, the command, the JSON and the page all give."""

from mlosr._core.messages import Message, Remedy, offered_options, prefixed
from mlosr._core.wording import listed
from mlosr.io.inference.roles import OPTION_OF_ROLE
from mlosr.scan.findings import Findings
from mlosr.scan.inputs import Pair


def cautions_of(pair: Pair, findings: Findings) -> list[str]:
    said: list[str] = []
    if left_out := list(pair.left_out):
        each, one = ("it", "it") if len(left_out) == 1 else ("each", "one")
        cause = (
            f"Left out {listed(left_out)}, as {each} tells new rows from labelled ones whatever they are "
            "about."
        )
        option = OPTION_OF_ROLE[pair.left_out[left_out[0]]]
        said.append(Message(cause, Remedy("use {} to keep " + one, **{option: left_out[:1]})))
    if columns := findings.separating:
        cause = (
            f"One column is enough to tell the new rows from the labelled ones: {listed(columns)}. "
            "Unless that marks a new label, it spoils this result."
        )
        said.append(Message(cause, Remedy("leave it out with {}", ignore=[columns[0]])))
    if caution := pair.dates.caution(is_cut=pair.since is not None):
        said.append(caution)
    if error := pair.batch_tags.error:
        said.append(prefixed("The batch's own tags were not read, so no row of it can be kept yet. ", error))
    for file in pair.files:
        warnings = (warning for warning in file.warnings if not _doubts_the_cut_column(warning, pair))
        said += [prefixed(f"On reading {file.table.file_name}: ", warning) for warning in warnings]
    return [*said, *findings.scan.cautions]


def _doubts_the_cut_column(warning: str, pair: Pair) -> bool:
    """Whether it offers to read the dates as numbers, which they are not once the file is cut at one."""
    return pair.since is not None and {"numeric": [pair.dates.column]} in offered_options(warning)
