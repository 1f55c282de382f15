"""A job in parts, and `merge`."""

import shutil

import h5py
import numpy as np
import pytest
import xarray
from product import assert_same_report, kernel, sphere_job, table_job

MODELS = {
    "m": kernel("laplace", bandwidth=[1, 2]),
    "narrowing": kernel("laplace", bandwidth="n^(-1/4)"),
    "failing": kernel("gaussian", bandwidth=30, solver="dense"),
    "features": {"method": "random_features", "width": 15, "init_draws": 2},
}


def run_shards(tempered, job, count, *options, only=None):
    indices = range(count) if only is None else only
    for index in indices:
        tempered.call("run", tempered.write(job), "--shard", f"{index}/{count}", *options)
    return [f"job.{index}-of-{count}.h5" for index in indices]


def merged(tempered, *arguments, out="job.h5"):
    tempered.call("merge", *arguments, "-o", out)
    return tempered.csv("report", out)


@pytest.mark.parametrize(("trials", "count"), [(1, 3), (4, 1), (5, 4), (150, 2)])
def test_shards_divide_the_work_and_merge_into_the_whole(tempered, trials, count):
    job = sphere_job(MODELS, trials=trials, d=[3, 4], ridge=[0, 0.1])
    parts = run_shards(tempered, job, count)
    expected = tempered.sweep(job, out="whole.h5")
    assert "unresolved" in {row["status"] for row in expected}
    assert_same_report(merged(tempered, *reversed(parts)), expected)
    shares = [tempered.records_done(part) for part in parts]
    assert sum(shares) == trials * len(expected)
    assert max(shares) <= 1.3 * min(shares)
    assert "nothing was left" in tempered.call("run", "job.yaml").stderr


def test_a_table_s_theory_survives_a_merge_without_the_table(tempered):
    np.savetxt(tempered.folder / "rows.csv", np.random.default_rng(0).random((300, 4)), delimiter=",")
    job = table_job(20, train="rows.csv", test_points=9)
    parts, expected = run_shards(tempered, job, 2), tempered.sweep(job, out="whole.h5")
    (tempered.folder / "rows.csv").unlink()
    assert expected[-1]["theory"] > 0
    assert_same_report(merged(tempered, *parts), expected)


def test_more_trials_and_a_larger_n_leave_old_tasks_with_their_shards(tempered):
    parts = run_shards(tempered, sphere_job(d=[3, 4, 5]), 3)
    before = {key: value for part in parts for key, value in tempered.seconds(part).items()}
    grown = sphere_job(d=[3, 4, 5], trials=7, n=[10, 40, 60])
    run_shards(tempered, grown, 3)
    assert sum(map(tempered.records_done, parts)) == 3 * 7 * 3 * 2
    assert_same_report(merged(tempered, *parts), tempered.sweep(grown, out="whole.h5"))
    assert before.items() <= tempered.seconds().items()


def test_shards_leave_out_what_the_job_s_own_file_holds(tempered):
    tempered.sweep(sphere_job())
    before, grown = tempered.seconds(), sphere_job(d=[3, 4], trials=4)
    parts = run_shards(tempered, grown, 2)
    assert sum(map(tempered.records_done, parts)) == 2 * 4 * 4 - len(before)
    assert_same_report(merged(tempered, *parts), tempered.sweep(grown, out="whole.h5"))
    assert before.items() <= tempered.seconds().items()


def test_missing_parts_are_named(tempered):
    job = sphere_job(trials=12)
    parts = run_shards(tempered, job, 6, only=[0, 2]) + run_shards(tempered, job, 6, "--set", "trials=6", only=[5])
    message = tempered.refusal("merge", *parts, "-o", "job.h5")
    assert "14 fits are missing; shards 1,3-4 of 6 are not among the files; shard 5 of 6 is unfinished" in message
    assert {row["status"] for row in merged(tempered, *parts, "--partial")} == {"partial"}
    assert "first lacks trial 1 at d = 4, n = 10" in tempered.refusal("merge", "job.h5", "-o", "other.h5")
    assert "7 tasks took" in tempered.call("run", "job.yaml").stderr
    assert_same_report(tempered.csv("report", "job.h5"), tempered.sweep(job, out="whole.h5"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("seed=2", "its seed is 2"),
        ("grid.n=[10,50]", "it has n = 50"),
        ("models.m.kernel=gaussian", "its kernel is gaussian"),
        ("tolerance=1e-4", "its tolerance is 0.0001"),
    ],
)
def test_parts_of_another_job_are_refused(tempered, change, cause):
    parts = run_shards(tempered, sphere_job(), 2, only=[0])
    parts += run_shards(tempered, sphere_job(), 2, "--set", change, only=[1])
    message = tempered.refusal("merge", *parts, "-o", "job.h5")
    assert message.startswith("tempered: job.1-of-2.h5: is not part of the job in job.0-of-2.h5")
    assert cause in message


def test_overlapping_parts_must_agree(tempered):
    expected = tempered.sweep(sphere_job(), out="a.h5")
    tempered.sweep(sphere_job(), "--set", "models.m.solver=iterative", out="b.h5")
    assert_same_report(merged(tempered, "a.h5", "b.h5", "a.h5"), expected)
    tempered.sweep(sphere_job(), "--set", "seed=2", out="forged.h5")
    with h5py.File(tempered.folder / "a.h5") as source, h5py.File(tempered.folder / "forged.h5", "r+") as forged:
        forged.attrs.update({name: source.attrs[name] for name in ("job", "job_hash")})
    assert "disagrees with an earlier file: model 'm' at d = 4, n = 10" in tempered.refusal(
        "merge", "a.h5", "forged.h5", "-o", "other.h5"
    )


def test_old_parts_do_not_replace_the_output_s_closer_results(tempered):
    job = sphere_job({"m": kernel("laplace", solver="iterative")}, n=600)
    parts = run_shards(tempered, job, 2)
    rough = merged(tempered, *parts)
    close = tempered.sweep(job | {"tolerance": 1e-8})
    assert close != rough
    assert merged(tempered, *parts) == close


def test_merge_overwrites_nothing_else(tempered):
    parts = run_shards(tempered, sphere_job(), 2)
    tempered.sweep(sphere_job(), "--set", "seed=2", out="other.h5")
    assert "its seed is 2" in tempered.refusal("merge", *parts, "-o", "other.h5")
    assert "not a results file" in tempered.refusal("merge", *parts, "-o", "job.yaml")
    assert "cannot read" in tempered.refusal("merge", *parts, "absent.h5", "-o", "job.h5")
    shutil.copy(tempered.folder / parts[0], tempered.folder / "first.h5")
    assert_same_report(merged(tempered, parts[1], out="first.h5"), merged(tempered, *parts))


def test_a_shard_s_file_takes_room_only_for_its_share(tempered):
    (part,) = run_shards(tempered, sphere_job(trials=40, test_points=20000), 10, only=[3])
    status = (tempered.folder / part).stat()
    assert 512 * status.st_blocks < status.st_size / 5
    with xarray.open_dataset(tempered.folder / part, group="m", engine="h5netcdf") as data:
        has_points = data["noise_gain"].notnull().any("test_point")
        assert (has_points == data["excess"].sel(noise=0.5).notnull()).all()
    assert "is shard 3 of 10" in tempered.call("status", part).stderr


@pytest.mark.parametrize("text", ["2/2", "1", "-1/2", "0/0", "a/b", "1/2/3"])
def test_a_bad_shard_is_refused(tempered, text):
    assert "--shard" in tempered.call("run", "job.yaml", "--shard", text, status=2).stderr
