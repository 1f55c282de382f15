"""Tables as people save them."""

import h5py
import numpy as np
import pytest
from product import table_job

VALUES = np.round(np.random.default_rng(3).standard_normal((12, 3)) * 40, 4)
NAMES = ["age", "dose", "y"]


def text(rows=VALUES, names=NAMES, delimiter=",", cell=str, index=None):
    lines = [[cell(value) for value in row] for row in rows]
    if index:
        lines = [[index(i), *line] for i, line in enumerate(lines)]
    return "".join(delimiter.join(line) + "\n" for line in ([names] if names else []) + lines)


def commas(value):
    return str(value).replace(".", ",")


def loaded(tempered, train="train.csv", test="train.csv", **data):
    """The training rows, sorted, and the test rows, as the program read them."""
    tempered.sweep(table_job(12, train=train, test=test, **data))
    one = tempered.replay(noise=0)
    return sorted(np.c_[one["x"], one["y_clean"]].tolist()), np.c_[one["x_test"], one["y_test"]].tolist()


CLEAN = sorted(VALUES.tolist()), VALUES.tolist()

SAVED = {
    "clean": text(),
    "byte order mark": "\ufeff" + text(VALUES[:, [2, 0, 1]], ["y", "age", "dose"]),
    "crlf": text().replace("\n", "\r\n"),
    "cr": text().replace("\n", "\r"),
    "no last newline": text().rstrip(),
    "tabs": text(delimiter="\t"),
    "tabs, decimal commas": text(delimiter="\t", cell=commas),
    "semicolons, decimal commas": "sep=;\n" + text(delimiter=";", cell=commas),
    "quoted decimal commas": text(cell=lambda value: f'"{commas(value)}"'),
    "quoted": text(names=['"age, ""years"""', '"dose\nin mg"', '"y"'], cell=lambda value: f'"{value}"'),
    "padded": text(delimiter=" , "),
    "blank rows": "\n" + text().replace("\n", "\n\n,,\n", 4) + ",,\n",
    "trailing delimiters": text().replace("\n", ",\n"),
    "title": "Trial 7, exported 2024\nSite,3\n\n" + text(),
    "comments": "# saved in May\n" + text().replace("\n", "\n# checked, twice\n", 2),
    "padded title": "Results,,\n" + text(),
    "upper case": text(names=["AGE", "Dose", "Y"]),
    "numpy": text(names=["#", *NAMES], delimiter=" ", cell="{:.18e}".format),
    "numpy with commas": "# " + text(),
    "pandas index": text(names=["", *NAMES], index=str),
    "pandas index read back": text(names=["Unnamed: 0", *NAMES], index=lambda i: str(7 * i % 12)),
    "pandas numbered columns": text(names=["", "0", "1", "y"], index=str),
    "R write.csv": text(names=['""', *NAMES], index=lambda i: f'"car {i}"'),
    "R subset": text(delimiter="\t", index=lambda i: f'"{3 * i + 2}"'),
    "R write.table": text(delimiter=" ", index=lambda i: f'"{i + 1}"'),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_loads_like_a_clean_one(tempered, form):
    (tempered.folder / "train.csv").write_bytes(SAVED[form].encode())
    assert loaded(tempered, label="y") == CLEAN


@pytest.mark.parametrize(
    ("content", "data"),
    [
        (text(names=None), {}),
        ("Results\n" + text(names=None), {}),
        ("Results of trial 7\nExported,2024\n" + text(), {}),
        (text(names=["a", "b", "c", "d", *NAMES], index=lambda i: "p,q,r,s"), {"ignore": list("abcd")}),
        (text(names=["", *NAMES], index=lambda i: str(i * i)).replace("\n", "\n# note\n", 1), {}),
        (text(names=["smoker", *NAMES], index=lambda i: "YN"[i % 2]), {"label": "y", "ignore": "smoker"}),
        (text(VALUES[:, [2, 0, 1]], names=None), {"label": 1}),
        (text(names=["", "0", "1", "2"], index=str), {}),
        (text(names=["name", *NAMES], index=lambda i: f"patient {i}"), {"ignore": "name"}),
        (text(names=None, index=str), {"ignore": [1]}),
    ],
)
def test_columns_without_a_named_label(tempered, content, data):
    tempered.write(content, "train.csv")
    assert loaded(tempered, **data) == CLEAN


@pytest.mark.parametrize(
    "content",
    [text(VALUES[:, ::-1], ["Y", "DOSE", "age"]), text(names=None), text(names=["", *NAMES], index=str)],
)
def test_test_columns_are_matched_to_the_training_columns(tempered, content):
    tempered.write(text(), "train.csv")
    tempered.write(content, "test.csv")
    assert loaded(tempered, test="test.csv", label="y") == CLEAN


def test_an_index_column_is_left_out_aloud(tempered):
    tempered.write(SAVED["pandas index"], "train.csv")
    result = tempered.call("run", tempered.write(table_job(5, train="train.csv", test_points=2)), ranks=2)
    assert result.stderr.count("column 1 has no name") == 1
    assert "the labels are the last column, 'y'" in result.stderr


def test_paths_are_relative_to_the_job(tempered):
    (tempered.folder / "sub").mkdir()
    tempered.write(text(), "sub/rows.csv")
    tempered.call("run", tempered.write(table_job(5, train="rows.csv", test_points=2), "sub/job.yaml"))
    assert tempered.csv("report", "sub/job.h5")[0]["d"] == 2


@pytest.mark.parametrize(
    ("datasets", "label"),
    [
        ({"x": VALUES[:, :2], "labels": VALUES[:, 2]}, "labels"),
        ({"x2": VALUES[:, 0], "x10": VALUES[:, 1], "Y": VALUES[:, 2:]}, "y"),
        ({"table": np.rec.fromarrays(VALUES.T, names=NAMES)}, "y"),
        ({"matrix": VALUES}, 3),
    ],
)
def test_hdf5_layouts(tempered, datasets, label):
    with h5py.File(tempered.folder / "train.h5", "w") as file:
        file.update(datasets)
    assert loaded(tempered, "train.h5", "train.h5", label=label) == CLEAN


@pytest.mark.parametrize(
    ("datasets", "cause"),
    [
        ({"x": VALUES[:5], "y": VALUES[:, 2]}, "'y' has 12 rows, but 'x' has 5"),
        ({"x": np.full(12, np.nan), "y": VALUES[:, 2]}, "holds nan in row 1"),
        ({"x": [b"a"] * 12, "y": VALUES[:, 2]}, "cannot be read as numbers"),
        ({"x": np.zeros((12, 2, 2)), "y": VALUES[:, 2]}, "neither a column nor a matrix"),
        ({}, "no datasets"),
    ],
)
def test_bad_hdf5_tables(tempered, datasets, cause):
    with h5py.File(tempered.folder / "train.h5", "w") as file:
        file.update(datasets)
    assert cause in tempered.refusal("run", tempered.write(table_job(2, train="train.h5", test_points=1, label="y")))


BAD = [
    ("a,b,y\n1,2,3\n\n4,5\n", "train.csv:4: this row has 2 fields"),
    ("a,b,y\r\n1,2,3\r\n4,5,6,7\r\n", "train.csv:3: this row has 4 fields"),
    ("a,b,y\n1.5,2,3,4\n", "train.csv:2: this row has 4 fields"),
    ("a,b,y\n1,2,3,4\n1,2,3\n", "train.csv:2: this row has 4 fields"),
    ("a,b,y\nNA,NA,NA\n1,2,3\n", "train.csv:2: column 1 ('a') holds 'NA'"),
    ("a,b,y\n1,2,3\n4,five,6\n", "train.csv:3: column 2 ('b') holds 'five'"),
    ("a,b,y\n1,2,3\n4,5,inf\n", "train.csv:3: column 3 ('y') holds 'inf'"),
    ("a,b,y\n1,2,3\n4,5,\n", "train.csv:3: column 3 ('y') is empty"),
    ('a,b,y\n1,2,3\n4,"5,6\n7,8,9\n', "train.csv:3: a quote is never closed"),
    ("a;b;y\n1.5;2;3\n1,234;5;6\n", "train.csv:3: a number here has a comma, and one in line 2 has a point"),
    ("a\tb\ty\n1,234\t2\t3\n", "train.csv:2: the comma in a number like 1,234"),
    ("a,b,y\n1,red,3\n4,blue,6\n", "holds 'red', which is not a finite number; if the column is not an input, set"),
    ("a,a,y\n1,2,3\n", "train.csv:1: two columns are named 'a'"),
    ("a,b,z\n1,2,3\n", "train.csv:1: no column is named 'y'"),
    ("a,,y\n1,2.5,3\n", "train.csv:1: column 2 has no name"),
    ("1,2,3\n4,5,6\n", "has no header row"),
    ("a,b,y\n", "holds no rows"),
    ("", "holds no rows"),
    ("a,b,y\n1,2,3\n".encode("utf-16").decode("latin-1"), "save it as"),
    ("a,b,y\n1,2,3\n", "cannot take 1 test rows from the 1"),
    ("a,b,y\n1,2,3\n4,5,6\n", "n = 2, but the data has only 1 training rows"),
]


@pytest.mark.parametrize(("content", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_bad_table_is_refused(tempered, content, cause):
    (tempered.folder / "train.csv").write_bytes(content.encode("latin-1"))
    assert cause in tempered.refusal("run", tempered.write(table_job(2, train="train.csv", test_points=1, label="y")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text(names=None, index=str), "column 1 counts the rows"),
        (text(names=["0", "1", "2"]), "could be data or a header"),
        ("a,b,y\nNA,NA,NA\n" + text(names=None), "train.csv:2: column 1 ('a') holds 'NA'"),
        ("a,b,y\nNA,?,1\n" + text(names=None), "train.csv:2: column 1 ('a') holds 'NA'"),
        ("1.5,NA,NA\n" + text(names=None), "train.csv:1: column 2 holds 'NA'"),
        ("a,b,y\n" + text(names=None, index=lambda i: "7"), "train.csv:2: this row has 4 fields"),
        ("a,b,y\nabc\n" + text(names=None), "train.csv:2: this row has 1 fields"),
        ("a,b,y\n#DIV/0!,#VALUE!,#REF!\n" + text(names=None), "train.csv:2: column 1 ('a') holds '#DIV/0!'"),
        (text(cell=commas), "train.csv:2: this row has 6 fields"),
        ("1.5\n" + text(names=None), "train.csv:2: this row has 3 fields"),
    ],
)
def test_no_row_or_column_is_guessed_away(tempered, content, cause):
    tempered.write(content, "train.csv")
    assert cause in tempered.refusal("run", tempered.write(table_job(2, train="train.csv", test_points=1)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text(names=["age", "weight", "y"]), "test.csv:1: lacks the column 'dose'"),
        (text(names=["more", *NAMES], index=str), "has a column 'more'"),
        (text(VALUES[:, 1:], names=None), "has 2 columns"),
    ],
)
def test_a_test_file_that_does_not_match_is_refused(tempered, content, cause):
    tempered.write(text(), "train.csv")
    tempered.write(content, "test.csv")
    assert cause in tempered.refusal("run", tempered.write(table_job(2, train="train.csv", test="test.csv")))


def test_joined_files_lose_no_rows(tempered):
    tempered.write(2 * text(names=["id", *NAMES], index=lambda i: f"p{i}"), "train.csv")
    job = table_job(2, train="train.csv", test_points=1, label="y", ignore="id")
    assert "train.csv:14: column 2 ('age') holds 'age'" in tempered.refusal("run", tempered.write(job))
