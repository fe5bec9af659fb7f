"""A comparison as a LaTeX document, from which any table can be copied into a paper."""

from collections.abc import Callable, Iterable

import pandas as pd

from mlosr.benchmark import tables
from mlosr.benchmark.markup import as_latex
from mlosr.benchmark.notes import noted_names

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\belowcaptionskip}{4pt}
\begin{document}
"""
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_ROWS_ON_A_PAGE = 45


def to_latex(protocol: str, comparison: pd.DataFrame) -> str:
    pages = [
        _tables_of_metric(protocol, metric, part)
        for metric, part in tables.by_metric(comparison).items()
        if part.dropna(subset="mean")["method"].nunique() > 1
    ]
    body = "\\clearpage\n".join(pages) or "No metric has figures for two methods, so there is no table.\n"
    return f"{_PREAMBLE}{body}\\end{{document}}\n"


def _tables_of_metric(protocol: str, metric: str, part: pd.DataFrame) -> str:
    title, measured = tables.title_of(metric), part.dropna(subset="mean")
    # As printed, so that figures which look the same are treated the same.
    printed = measured["mean"].map("{:.3f}".format).astype(float)
    direction = "max" if tables.COLUMNS[metric].higher_is_better else "min"
    best = printed.groupby([measured[name] for name in tables.row_keys(protocol)]).transform(direction)
    measured = measured.assign(is_best=printed == best)

    def grid(lines: pd.DataFrame, words: Callable[[pd.Series], str], tally: bool = False) -> pd.DataFrame:
        return _upright(tables.grid(protocol, lines, words, with_tally=tally))

    caption = f"{title}. Mean ± standard deviation, with the best in bold. {tables.legend(measured)}"
    found = [_table(caption, grid(measured, _figure, tally=True))]
    if measured["p_holm"].notna().any():
        caption = f"{title}: {tables.holm_legend(measured)}"
        found.append(_table(caption, grid(measured, _p_value)))
    paper = part.dropna(subset="published_mean").assign(method_note="", dataset_note="")
    if paper["method"].nunique() > 1:
        found.append(
            _table(f"{title}, as published.", grid(paper, lambda line: as_latex(tables.theirs(line))))
        )
    for scope, ranking in tables.rankings(measured, metric).items():
        if len(ranking.ranks):
            caption = f"{title} at {scope}" if scope else title
            found.append(_table(f"{caption}. {ranking.words()}", _ranks(measured, ranking.ranks)))
    return "\n".join(found)


def _ranks(lines: pd.DataFrame, ranks: pd.Series) -> pd.DataFrame:
    cells = [_bold(f"{rank:.2f}") if rank == ranks.min() else f"{rank:.2f}" for rank in ranks]
    return pd.DataFrame({"average rank": cells}, index=ranks.index.map(noted_names(lines, "method")))


def _figure(line: pd.Series) -> str:
    text = as_latex(tables.ours(line))
    return _bold(text) if line["is_best"] else text


def _p_value(line: pd.Series) -> str:
    return as_latex(tables.p_holm(line)) or "--"


def _bold(text: str) -> str:
    return f"\\textbf{{{text}}}"


def _upright(grid: pd.DataFrame) -> pd.DataFrame:
    """The grid with its longer side running down the page."""
    grid = grid.set_axis([", #label ".join(filter(None, keys)) for keys in grid.index])
    return grid.T if grid.shape[1] > len(grid) else grid


def _table(caption: str, grid: pd.DataFrame) -> str:
    """Floats for a grid whose cells are LaTeX already, and whose headings are plain text."""
    header = _row(["", *map(as_latex, grid.columns)])
    rows = [_row([as_latex(str(name)), *cells]) for name, cells in grid.iterrows()]
    return "\n".join(
        f"\\begin{{table}}[htbp]\n\\centering\n\\caption{{{as_latex(caption.strip())}}}\n"
        f"{_SHRINK_TO_FIT}{{%\n\\begin{{tabular}}{{{'l' * (grid.shape[1] + 1)}}}\n"
        f"\\toprule\n{header}\\midrule\n{''.join(rows[start : start + _ROWS_ON_A_PAGE])}\\bottomrule\n"
        "\\end{tabular}}\n\\end{table}\n"
        for start in range(0, len(rows), _ROWS_ON_A_PAGE)
    )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + " \\\\\n"
