"""The jobs and the code that the manual shows."""

import re

import numpy as np
import pytest
from images import write_mnist
from product import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readme_job_can_be_read_as_the_manual_says(tempered, monkeypatch):
    (job,) = blocks("README.md", "yaml")
    rows = tempered.sweep(job)
    for command in re.findall(r"^build/tempered ([^#\n]*)", blocks("README.md", "sh")[1], re.MULTILINE):
        tempered.call(*command.split())
    assert tempered.files()["job.pdf"].startswith(b"%PDF")
    monkeypatch.chdir(tempered.folder)
    expected = [row["excess"] for row in rows if (row["d"], row["noise"], row["ridge"]) == (5, 0.5, 0)]
    with_xarray, with_h5py = blocks("docs/results-file.md", "python")
    exec(with_h5py, names := {})
    assert names["curve"] == pytest.approx(expected, rel=1e-12)
    assert names["axes"] == ["d", "n", "noise", "ridge", "trial"]
    exec(with_xarray, names)
    assert names["curve"].values == pytest.approx(expected, rel=1e-12)
    names["laplace"].close()


def test_the_jobs_of_the_manual_can_be_planned(tempered):
    table = np.random.default_rng(0).random((442, 3))
    np.savetxt(tempered.folder / "diabetes.csv", table, delimiter=",", header="a,b,target", comments="")
    synthetic, from_spectrum, from_table, of_images, of_features, local = blocks("docs/job-file.md", "yaml")
    assert "cells           594\n" in tempered.call("plan", tempered.write(synthetic)).stdout
    assert "cells           3\n" in tempered.call("plan", tempered.write(from_spectrum)).stdout
    assert "cells           12\n" in tempered.call("plan", tempered.write(from_table)).stdout
    write_mnist(tempered.folder / "data/mnist", train=1000)
    for index, job in enumerate((of_features, of_images, local)):
        assert {row["status"] for row in tempered.sweep(job, out=f"{index}.h5")} == {"ok"}


def test_polynomial_interpolation_is_catastrophic(tempered):
    tempered.call("run", ROOT / "jobs/interpolation.yaml", "-o", "job.h5", "--set", "data.test_points=50")
    assert [row["measured"] for row in tempered.csv("verdict", "job.h5")] == ["catastrophic", "benign"]
