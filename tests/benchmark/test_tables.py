import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import chi2, ttest_rel

from mlosr.benchmark import tables
from mlosr.benchmark.latex import to_latex
from mlosr.benchmark.notes import with_notes
from mlosr.benchmark.published import published, stored
from mlosr.benchmark.runner import PAPERS_SETS


def splits(dataset="arts", **methods):
    lines = pd.DataFrame(
        {
            "dataset": dataset,
            "method": method,
            "split": split,
            "unknown_labels": 0,
            "macro_auc": value,
            "coverage": value,
        }
        for method, values in methods.items()
        for split, value in enumerate(values)
    )
    return with_notes("slan", lines, {})


@given(seed=st.integers(0, 1000), shift=st.floats(-0.1, 0.1), n_splits=st.integers(2, 10))
def test_marks_follow_scipys_paired_t_test_and_the_metrics_direction(seed, shift, n_splits):
    ours, other = np.random.default_rng(seed).normal(0.5, 0.03, (2, n_splits)) + np.array([[shift], [0]])
    table = (
        tables.compare("slan", splits(SLAN=ours, LIFT=other))
        .dropna(subset="mean")
        .set_index(["method", "metric"])
    )
    test = ttest_rel(ours, other)
    expected = ["tie", "tie"] if test.pvalue >= 0.05 else ["win", "loss"][:: int(np.sign(test.statistic))]
    assert [table["outcome"]["LIFT", metric] for metric in ("macro_auc", "coverage")] == expected
    assert table["std"]["LIFT", "coverage"] == pytest.approx(np.std(other, ddof=1))


def test_tables_hold_ours_the_published_and_the_tally():
    lines = splits(SLAN=[0.8, 0.9], **{"My_own&": [0.6, 0.7]})
    comparison = tables.compare("slan", with_notes("slan", lines, {"arts": "arts"}))
    markdown, latex = tables.to_markdown("slan", comparison), to_latex("slan", comparison)
    paper = (
        published("slan")
        .set_index(["dataset", "unknown_labels", "metric", "method"])
        .loc["arts", 0, "macro_auc", "SLAN"]
    )
    assert f"0.850 ± 0.071 ({paper['mean']:.3f} ± {paper['std']:.3f})" in markdown
    assert all(part in markdown for part in ("0.650 ± 0.071 ●", "0.650 ± 0.071 ○", "1/0/0", "0/0/1", "SENCE"))
    assert all(part in latex for part in (r"My\_own\&", r"0.650 $\pm$ 0.071 $\bullet$", r"\#label"))
    assert latex.isascii()


@pytest.mark.parametrize(
    "name", ["*a* _b_ ~~c~~", "<b>x</b> &amp;", "$x$ `y`", r"a|b \| c\\", "two\r\nlines", "![a](b) [c](d)"]
)
def test_a_name_is_one_cell_of_plain_text_in_markdown(name):
    markdown = tables.to_markdown("slan", tables.compare("slan", splits(name, **{name: [0.8, 0.9]})))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.children]
    # The data set and the method, in each of two tables.
    assert cells.count([("text", " ".join(name.split()))]) == 4
    assert markdown.count("$") == markdown.count(r"\$")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("<b>|$5", r"\textless{}b\textgreater{}\textbar{}\$5"),
        ("*two\n\nlines", "{*}two lines"),
        ("λ₁ = 0, Σ", r"$\lambda$$_1$ = 0, $\Sigma$"),
        ("[1] a--b", "{[}1] a-{}-b"),
        ("\\input{x}%\x1b~", r"\textbackslash{}input\{x\}\% \textasciitilde{}"),
    ],
)
def test_a_name_is_one_cell_of_plain_text_in_latex(name, expected):
    latex = to_latex("slan", tables.compare("slan", splits(name, SLAN=[0.8, 0.9], Mine=[0.6, 0.7])))
    assert f"\n{expected}, \\#label 0 & " in latex


def test_latex_has_booktabs_and_the_best_in_bold_by_each_metrics_direction():
    latex = to_latex("slan", tables.compare("slan", splits(SLAN=[0.8, 0.9], Mine=[0.6, 0.7])))
    auc, coverage = latex.split(r"\clearpage")
    assert all(rule in auc for rule in (r"\toprule", r"\midrule", r"\bottomrule"))
    assert re.findall(r"textbf{([\d.]+)", auc) == ["0.850"]
    assert re.findall(r"textbf{([\d.]+)", coverage) == ["0.650"]


def test_latex_leaves_out_a_table_of_one_method():
    assert "tabular" not in to_latex("slan", tables.compare("slan", splits(SLAN=[0.8, 0.9])))


def test_p_values_are_against_the_chosen_reference_with_holms_correction():
    values = np.random.default_rng(0).normal([[0.5], [0.53], [0.56], [0.51]], 0.02, (4, 8))
    comparison = tables.compare(
        "slan", splits(**dict(zip(["Mine", "SLAN", "B", "C"], values, strict=True))), "Mine"
    )
    lines = comparison.query("metric == 'macro_auc' and unknown_labels == 0").set_index("method")
    slan, b, c = (ttest_rel(values[0], other).pvalue for other in values[1:])
    assert b < slan < c
    assert lines["p_value"][["B", "SLAN", "C"]].tolist() == pytest.approx([b, slan, c])
    expected = np.maximum.accumulate([3 * b, 2 * slan, c])
    assert lines["p_holm"][["B", "SLAN", "C"]].tolist() == pytest.approx(expected)
    assert np.isnan(lines["p_holm"]["Mine"])


def test_ranks_and_friedmans_test_match_a_calculation_by_hand():
    means = {
        "one": (0.9, 0.8, 0.7),
        "two": (0.9, 0.7, 0.8),
        "three": (0.9, 0.8, 0.7),
        "four": (0.8, 0.9, 0.7),
    }
    lines = pd.concat(splits(name, A=[a], B=[b], C=[c]) for name, (a, b, c) in means.items())
    ranks = tables.all_ranks(tables.compare("slan", pd.concat([lines, splits("one", D=[1.0])])))
    auc = ranks.query("metric == 'macro_auc' and test_rows == '#label 0'").set_index("method")
    assert auc["average_rank"].to_dict() == {"A": 1.25, "B": 2, "C": 2.75}
    statistic = 12 * 4 / (3 * 4) * (0.75**2 + 0 + 0.75**2)
    assert auc["friedman_p_value"]["A"] == pytest.approx(chi2.sf(statistic, 2))
    assert ranks.query("metric == 'coverage'").iloc[0]["method"] == "C"


def test_each_published_f_measure_belongs_to_a_batch_of_its_data_set():
    table = published("slan").query("method == 'SLAN' and unknown_labels > 0")
    batches = table.groupby(["metric", "dataset"])["unknown_labels"].apply(set)
    assert batches["f_measure"].equals(batches["coverage"])


@pytest.mark.parametrize(("protocol", "method"), [("slan", "SLAN"), ("lsmm", "ML-KNN-LSMM-SE")])
def test_the_stored_run_covers_the_papers_sets(protocol, method):
    lines, origin = stored(protocol)
    counts = lines[lines["method"] == method].groupby("dataset")["split"].nunique()
    assert counts.to_dict() == dict.fromkeys(PAPERS_SETS[protocol], 10)
    assert all(command.startswith(f"mlosr benchmark {protocol}") for command in origin["commands"])


@pytest.mark.parametrize("protocol", ["slan", "lsmm"])
def test_every_published_method_has_our_figure_beside_it_on_four_sets(protocol):
    both = tables.compare_stored(protocol).dropna(subset=["mean", "published_mean"])
    counts = both.groupby("method")["dataset"].nunique()
    assert set(counts.index) == set(published(protocol)["method"])
    assert counts.min() >= 4
