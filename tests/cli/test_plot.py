"""`tempered plot`, with the real gnuplot."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from product import ROOT, Product, kernel, sphere_job

KINDS = ["curves", "bias-variance", "noise-profile", "ridge-path", "phase", "spectrum"]
SIZES = [10, 20, 40, 80, 160, 400]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("results"))
    models = {
        "rough": kernel("laplace", bandwidth=[1, "min(2, n^-0.1)"]),
        "very_smooth": kernel("gaussian", solver="dense"),
    }
    product.sweep(sphere_job(models, "x1", 300, 12, d=[3, 6], n=SIZES, noise=[0, 0.5, 1], ridge=[0, 0.1]))
    return product.folder / "job.h5"


def texts(tempered, *arguments):
    assert tempered.call("plot", *arguments, "-o", "f.svg", "--script", "f.gp").stderr == ""
    tree = ElementTree.parse(tempered.folder / "f.svg")
    return ["".join(node.itertext()).strip() for node in tree.iter("{http://www.w3.org/2000/svg}text")]


def blocks(tempered):
    found = re.findall(r"^\$(\w+) << END\n#.*?\n(.*?)^END", (tempered.folder / "f.gp").read_text(), re.M | re.S)
    return {name: [line.split() for line in rows.splitlines() if line] for name, rows in found}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_in_every_format(tempered, results, kind):
    assert {"rough", "very_smooth"} <= {text.split(":")[0] for text in texts(tempered, results, "--kind", kind)}
    for name, magic in (("f.png", b"\x89PNG"), ("f.PDF", b"%PDF")):
        tempered.call("plot", results, "--kind", kind, "--d", 3, "--noise", "0.5,1", "-o", name)
        assert tempered.files()[name].startswith(magic)
    assert set(tempered.files()) == {"f.svg", "f.gp", "f.png", "f.PDF"}


@pytest.mark.parametrize("kind", KINDS)
def test_the_least_that_a_file_can_hold(tempered, kind):
    """One cell, one trial and no noise; a model that is all unresolved; and a file of an earlier release."""
    tempered.sweep(
        sphere_job({"m": kernel("laplace"), "singular": kernel("formula", formula="dot")}, 0, trials=1, n=30, noise=0)
    )
    assert "m" in {text.split(":")[0] for text in texts(tempered, "job.h5", "--kind", kind)}
    assert texts(tempered, ROOT / "tests/data/format-1.h5", "--kind", kind)


def test_curves_show_the_medians_the_theory_and_the_verdict(tempered, results):
    shown = texts(tempered, results, "--noise", 1, "--ridge", 0, "--at", "bandwidth=1")
    assert {"rough: tempered", "d = 3", "d = 6", "theory", "quartiles", "absent"} <= set(shown)

    def chosen(rows, model, d):
        return [r for r in rows if (r["model"], r["d"], r["noise"], r["ridge"], r["bandwidth"]) == (model, d, 1, 0, 1)]

    cells, trials = tempered.csv("report", results), tempered.csv("report", results, "--per-trial")
    for name, model, d in (("panel1_2", "rough", 6), ("panel2_1", "very_smooth", 3)):
        values = np.array([row["excess"] for row in chosen(trials, model, d)], float).reshape(len(SIZES), -1)
        theory = [row["theory"] for row in chosen(cells, model, d)]
        expected = np.column_stack([SIZES, *np.quantile(values, [0.5, 0.25, 0.75], axis=1), theory])
        assert np.array(blocks(tempered)[name], float) == pytest.approx(expected, rel=1e-9, nan_ok=True)
    assert np.isnan(expected[-1, 1])


def test_the_parts_of_the_excess(tempered, results):
    texts(
        tempered, results, "--kind", "bias-variance", "--model", "very_smooth", "--d", 6, "--noise", 1, "--ridge", 0.1
    )
    whole, *parts = (np.array(rows, float) for rows in blocks(tempered).values())
    assert sum(parts)[:, [1, 4]] == pytest.approx(whole[:, [1, 4]], rel=1e-8)


def test_a_phase_map_holds_the_verdicts(tempered, results):
    options = "--kind", "phase", "--model", "very_smooth", "--noise", 1, "--x", "ridge", "--y", "d"
    verdicts = [row for row in tempered.csv("verdict", results) if (row["model"], row["noise"]) == ("very_smooth", 1)]
    for colour, column in (("measured", "measured"), ("limit", "measured"), ("predicted", "predicted")):
        texts(tempered, results, *options, "--colour", colour)
        drawn = {(int(row[0]), int(row[1])): row[-1] for row in blocks(tempered)["panel1"]}
        assert drawn == {(1 + (row["ridge"] > 0), 1 + (row["d"] > 3)): row[column] for row in verdicts}


def test_panels_by_any_axis(tempered, results):
    chosen = results, "--noise", 1, "--ridge", 0.1, "--at", "bandwidth=1"
    assert {"rough", "very_smooth"} <= set(texts(tempered, *chosen, "--panels", "d"))
    assert list(blocks(tempered)) == ["panel1_1", "panel1_2", "panel2_1", "panel2_2"]
    assert "rough, d = 6" in texts(tempered, *chosen, "--panels", "none")
    assert "bandwidth = min(2, n^-0.1)" in " ".join(texts(tempered, *chosen[:5], "--at", "bandwidth=min(2,n^-0.1)"))


def test_users_text_stays_text(tempered, results):
    title = "'`touch a` @x \\ \"7 #'' <&> 5% x_y"
    name = "|touch b `touch c` @y'.svg"
    shutil.copy(results, tempered.folder / "`touch d`.h5")
    assert title in texts(tempered, "`touch d`.h5", "--title", title)
    tempered.call("plot", "`touch d`.h5", "-o", name, "--script", "f.gp", "--title", "x\nsystem 'touch e'")
    drawn = tempered.files()[name]
    (tempered.folder / name).unlink()
    subprocess.run(["gnuplot", "f.gp"], cwd=tempered.folder, check=True)
    assert tempered.files()[name] == drawn
    assert set(tempered.files()) == {"`touch d`.h5", "f.svg", "f.gp", name}


def test_bad_requests(tempered, results):
    for options, cause in [
        (["--d", 4], "has no d = 4; choose from 3, 6"),
        (["--model", "rough,smooth"], "has no model = smooth"),
        (["--at", "bandwith=1"], "did you mean 'bandwidth'?"),
        (["--panels", "n"], "n already has another use"),
        (["--kind", "phase", "--x", "d", "--y", "d"], "d already has another use"),
        (["--model", "very_smooth", "--at", "bandwidth=min(2, n^-0.1)"], "no model has all of the chosen values"),
        (["-o", "none/f.svg"], "cannot write"),
    ]:
        assert cause in tempered.refusal("plot", results, "-o", "f.svg", *options)
    for options, cause in [(["-o", "f.jpg"], ".svg, .png or .pdf"), (["-o", "f.svg", "--kind", "curve"], "'curves'")]:
        assert cause in tempered.call("plot", results, *options, status=2).stderr
    tempered.sweep(sphere_job(d=list(range(2, 11)), n=5, noise=list(range(9))))
    assert "choose fewer with --at on d or noise" in tempered.refusal(
        "plot", "job.h5", "--kind", "bias-variance", "-o", "f.svg"
    )


def test_without_gnuplot_the_old_figure_stays(tempered, results):
    tempered.write("old", "f.svg")
    result = tempered.call("plot", results, "-o", "f.svg", "--script", "f.gp", status=1, environment={"PATH": ""})
    assert "cannot run gnuplot" in result.stderr
    assert tempered.files()["f.svg"] == b"old"
    assert set(tempered.files()) == {"f.svg", "f.gp"}
