import json
import pickle
import shlex

import pytest
from click.testing import CliRunner

from mlosr import InputError
from mlosr._core.checks import CellError
from mlosr._core.memory import TooLargeError
from mlosr._core.messages import Message, Remedy, as_flag, prefixed, worded
from mlosr.cli import main

REMEDIES = "mend it", Remedy("use {} to skip it", ignore=["a {}"], header=False)


def test_an_error_may_be_plain_text():
    assert str(InputError("It failed. Try again.")) == "It failed. Try again."


def test_each_wording_names_the_options_its_own_way_or_leaves_the_remedy_out():
    message = prefixed("In x: ", Message("It failed.", *REMEDIES))
    start = "In x: It failed. Mend it"
    assert str(InputError(message)) == f"{start}, or use ignore='a {{}}' and header=False to skip it."
    assert worded(message, as_flag) == f"{start}, or use --ignore 'a {{}}' and --no-header to skip it."
    assert worded(message, lambda option, _: "it" if option == "ignore" else None) == f"{start}."


@pytest.mark.parametrize("kind", [InputError, TooLargeError, CellError])
def test_errors_pickle_with_their_remedies(kind):
    error = kind("It failed.", *REMEDIES)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.message.cause) == (kind, str(error), "It failed.")
    assert worded(copy.message, as_flag) == worded(error.message, as_flag) != str(error)


def test_a_cell_error_pickles_with_its_place():
    copy = pickle.loads(pickle.dumps(CellError("Too large.", column=3, value=1e200)))
    assert (copy.column, copy.value) == (3, 1e200)


@pytest.mark.parametrize("name", ["Grade. Pass more", "--ignore", "size, in cm", "it's 5\""])
def test_the_flag_in_a_remedy_can_be_pasted(tmp_path, name):
    heading = name.replace('"', '""')
    rows = "".join(f"{row % 4},{row % 3},{'ab'[row % 2]}\n" for row in range(12))
    (path := tmp_path / "mine.csv").write_text(f'"{heading}",x,tags\n{rows}oops,1,a\n')
    refusal = CliRunner().invoke(main, ["info", str(path)]).stderr
    assert f"{name!r} holds 'oops'" in refusal
    flag = refusal.strip().removesuffix(".").rpartition(", or use ")[2]
    result = CliRunner().invoke(main, ["info", str(path), "--json", *shlex.split(flag)])
    column = json.loads(result.stdout)["columns"][0]
    assert (column["name"], column["role"]) == (name, "category")
