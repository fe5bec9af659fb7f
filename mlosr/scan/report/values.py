"""A review as JSON values. Their keys are public, and must not change within a format version."""

import datetime
from dataclasses import asdict
from typing import Any

import numpy as np

from mlosr._core.messages import as_flag, worded
from mlosr.detection import summary
from mlosr.detection.scan import Candidate
from mlosr.scan.state import ReviewState

FORMAT, VERSION = "mlosr scan", 1


def as_dict(state: ReviewState, rate: float) -> dict[str, Any]:
    """What `mlosr scan --json` prints. Rows count from 1 in their file."""
    pair, findings, scan = state.pair, state.findings, state.findings.scan
    statuses, column = state.statuses(), pair.id_column
    ids = None if column is None else pair.batch_cells[column].astype(str).tolist()

    def rows_and_ids(rows: Any) -> dict[str, Any]:
        return {"rows": (pair.batch_rows[rows] + 1).tolist(), "ids": ids and [ids[row] for row in rows]}

    def older(rows: Any) -> list[int]:
        return (pair.labelled_rows[list(rows)] + 1).tolist()

    def described(number: int, group: Candidate) -> dict[str, Any]:
        decided = state.decisions.of(group.rows)
        return {
            "number": number,
            "status": statuses[number],
            "label": decided and decided.label,
            "p_value": _number(group.p_value),
            "top_features": list(group.top_features),
            "nearest_label": group.nearest_label,
            "stands_out": group.stands_out,
            "explained": group.explained,
            "story_under": group.story_under,
            "since": _day(group.since),
            "timeline": [asdict(period) | {"start": _day(period.start)} for period in group.timeline],
            "older_rows": older(group.older_rows),
            **rows_and_ids(group.rows),
        }

    candidates, leads = summary.numbered(scan)
    labelled = pair.labelled
    return {
        "format": FORMAT,
        "version": VERSION,
        "labelled": {"name": labelled.name, "n_rows": len(labelled.Y), "labels": list(labelled.label_names)},
        "batch": {"name": pair.batch.name, "n_rows": len(scan.scores), "id_column": column},
        "encoder": findings.encoder if isinstance(findings.encoder, str | None) else "custom",
        "verdict": f"{summary.headline(scan)} {summary.detail(scan)}",
        "something_is_new": summary.is_new(scan),
        "needs_review": state.needs_review(),
        "evidence_p_value": _number(scan.evidence_p_value),
        "difference_p_value": _number(scan.difference_p_value),
        "min_new_share": _number(scan.min_new_share),
        "candidates": [described(*each) for each in candidates.items()],
        "ranking": list(summary.ranked(scan)),
        "leads": [described(*each) for each in leads.items()],
        "accepted": [
            {
                "label": label,
                "is_new": label not in labelled.label_names,
                "older_rows": older(state.decisions.accepted_older().get(label, [])),
                **rows_and_ids(rows),
            }
            for label, rows in state.decisions.accepted().items()
        ],
        "date_column": pair.dates.column,
        "drifts": scan.drifts,
        "backtests": [
            asdict(one) | {"start": _day(one.start), "end": _day(one.end)} for one in scan.backtests
        ],
        "set_aside": pair.compared.set_aside,
        "shifts": [asdict(shift) for shift in scan.shifts],
        "false_alarm_rate": float(rate),
        "flagged": rows_and_ids(np.flatnonzero(scan.flagged(rate))),
        "prediction_accuracy": findings.predictions.accuracy(),
        "batch_tags": {
            "n_rows": pair.batch_tags.n_tagged,
            "counts": dict(pair.batch_tags.counts().most_common()),
            "not_in_labelled": list(pair.batch_tags.unknown()),
        },
        "left_out_columns": list(pair.left_out),
        "separating_columns": list(findings.separating),
        "cautions": [worded(caution, as_flag) for caution in state.cautions],
        "reading_warnings": [
            {"file": file.data.name, "warning": worded(warning, as_flag)}
            for file in pair.files
            for warning in file.warnings
        ],
        "approximations": list(scan.approximations),
    }


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)


def _day(date: datetime.date | None) -> str | None:
    return None if date is None else date.isoformat()
