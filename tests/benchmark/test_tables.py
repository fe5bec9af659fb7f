import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import ttest_rel

from mlosr.benchmark import tables
from mlosr.benchmark.published import published, stored
from mlosr.benchmark.runner import PAPERS_SETS


def splits(dataset="arts", **methods):
    return pd.DataFrame(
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
    comparison = tables.compare("slan", splits(SLAN=[0.8, 0.9], **{"My_own&": [0.6, 0.7]}))
    markdown, latex = tables.to_markdown("slan", comparison), tables.to_latex("slan", comparison)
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
        ("[1] a--b", "{[}1] a-{}-b"),
        ("\\input{x}%\x1b~", r"\textbackslash{}input\{x\}\% \textasciitilde{}"),
    ],
)
def test_a_name_is_one_cell_of_plain_text_in_latex(name, expected):
    latex = tables.to_latex("slan", tables.compare("slan", splits(name, SLAN=[0.8, 0.9])))
    assert f"\n{expected} & 0 & 0.850" in latex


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
