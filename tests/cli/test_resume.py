"""Nothing that was computed is lost: kills, second runs, edited jobs and other people's files."""

import csv
import random
import shutil
import time

import h5py
import pytest
from processes import is_running, kill, wait_until
from product import IGNORE_LEAKS, ROOT, Product, assert_same_report, kernel, sphere_job, table_job


def span(start, end, count):
    return {"from": start, "to": end, "count": count}


def test_twenty_kills_lose_nothing(tempered):
    # One model's datasets are contiguous, and the other's are chunked.
    ridges = {"few": [0, 0.1], "many": span(0.1, 1, 9)}
    models = {name: kernel("laplace", ridge=ridge, solver="dense") for name, ridge in ridges.items()}
    job = sphere_job(models, trials=50, test_points=40, d=[3, 5, 8, 12], n=[30, 200, 600], noise=span(0, 1, 6))
    start = time.monotonic()
    expected = tempered.sweep(job, out="whole.h5", ranks=2)
    duration, moments, path = time.monotonic() - start, random.Random(1), tempered.folder / "job.h5"
    kills = done = partial = 0
    while kills < 20:
        process = tempered.start("run", "job.yaml", "--group-size", moments.choice([1, 1, 2]), ranks=2)
        time.sleep(moments.uniform(0, min(0.8 * duration, 2)))
        finished = process.poll() == 0
        pids = kill(process)
        wait_until(lambda pids=pids: not any(map(is_running, pids)))
        kills += not finished
        if path.exists():
            h5py.File(path).close()
            before, done = done, tempered.records_done()
            assert done >= before
            partial += 0 < done < 50 * len(expected)
        if finished:
            assert_same_report(tempered.csv("report", "job.h5"), expected)
            path.unlink()
            done = 0
    assert partial > 0 or duration < 1.5
    assert_same_report(tempered.sweep(job), expected)


LONG = sphere_job(trials=100000, test_points=2, n=600, noise=1)


def test_a_second_run_is_refused_while_the_file_can_be_read(tempered):
    name = tempered.write(LONG)
    first = tempered.start("run", name, ranks=2)
    try:
        wait_until(lambda: tempered.records_done() > 0)
        (tempered.folder / "link.h5").symlink_to("job.h5")
        for options in (["-o", "job.h5"], ["-o", "link.h5"]):
            assert "another run is writing" in tempered.call("run", name, *options, status=2).stderr
        (cell,) = tempered.csv("report", "job.h5")
        assert cell["status"] == "partial"
        assert cell["excess"] == pytest.approx(0.3, abs=0.15)
    finally:
        pids = kill(first, everything=False)
    wait_until(lambda: not any(map(is_running, pids)))


def test_a_torn_record_counts_as_missing_and_is_computed_again(tempered):
    expected = tempered.sweep(sphere_job())
    before = tempered.seconds()
    with h5py.File(tempered.folder / "job.h5", "r+") as file:
        file["m/excess"][0, 1, 1, 0, 2] *= 2
    assert [(row["status"], row["trials"]) for row in tempered.csv("report", "job.h5")] == [("ok", 3)] * 3 + [
        ("partial", 2)
    ]
    assert "records are damaged" in tempered.call("status", "job.h5").stderr
    assert_same_report(tempered.sweep(sphere_job()), expected)
    assert {key[2::4] for key, value in tempered.seconds().items() if value != before[key]} == {(40, 2)}


def test_a_finished_file_is_left_alone(tempered):
    tempered.sweep(sphere_job())
    before = tempered.files()
    assert "nothing was left to run" in tempered.call("run", "job.yaml", ranks=2).stderr
    assert tempered.files() == before


def test_a_grown_job_keeps_what_is_done(tempered):
    tempered.sweep(sphere_job())
    before = tempered.seconds()
    models = {"new": kernel("gaussian"), "m": kernel("laplace", bandwidth=[2, 1])}
    grown = sphere_job(models, trials=5, d=[3, 4], n=[5, 10, 20, 40], ridge=[0, 1])
    assert_same_report(tempered.sweep(grown), tempered.sweep(grown, out="fresh.h5"))
    assert before.items() <= tempered.seconds().items()


def test_a_kill_while_the_file_grows_leaves_the_old_one_whole(tempered):
    tempered.sweep(sphere_job(test_points=2000))
    before, grown = tempered.files()["job.h5"], ["--set", "trials=20000"]
    process = tempered.start("run", "job.yaml", *grown)
    wait_until((tempered.folder / "job.h5.unfinished").exists)
    kill(process)
    assert (tempered.folder / "job.h5").read_bytes() == before
    assert tempered.sweep(sphere_job(test_points=2000, trials=4))[0]["trials"] == 4
    assert set(tempered.files()) == {"job.yaml", "job.h5"}


def test_a_copy_of_a_running_job_s_file_can_be_analysed_elsewhere(tempered, tmp_path_factory):
    process = tempered.start("run", tempered.write(LONG), "--set", "grid.n=[150,300,600]")
    try:
        wait_until(lambda: tempered.records_done() > 10)
        tempered.call("plot", "job.h5", "-o", "live.svg")
        laptop = Product(tmp_path_factory.mktemp("laptop"))
        shutil.copy(tempered.folder / "job.h5", laptop.folder / "copy.h5")
    finally:
        kill(process)
    assert laptop.records_done("copy.h5") > 10
    for row in laptop.csv("report", "copy.h5"):
        assert row["status"] == "partial"
        assert row["bias2"] + row["variance"] == pytest.approx(row["excess"])
    laptop.call("plot", "copy.h5", "-o", "copy.svg")
    assert len(laptop.csv("verdict", "copy.h5")) == 1


def test_damage_gets_a_message_and_never_a_wrong_risk(tempered):
    expected, moments = tempered.sweep(sphere_job(test_points=5)), random.Random(2)
    whole, refused = tempered.files()["job.h5"], 0
    for _ in range(150):
        at = moments.randrange(len(whole) - 16)
        (tempered.folder / "hurt.h5").write_bytes(whole[:at] + moments.randbytes(16) + whole[at + 16 :])
        with tempered.start("report", "hurt.h5", "--csv", environment=IGNORE_LEAKS) as process:
            text, message = process.communicate(timeout=60)
        assert process.returncode in (0, 2), (at, message)
        assert message.count("\n") == message.count("hurt.h5") <= 1, (at, message)
        refused += process.returncode == 2
        for row, sound in zip(csv.DictReader(text.splitlines()), expected, strict=False):
            assert float(row["risk"]) == sound["risk"] if row["status"] == "ok" else "damaged" in message, at
    assert refused > 10


def test_a_wide_grid_is_chunked_by_trial_and_keeps_its_results(tempered):
    models, noise = {"m": kernel("laplace", bandwidth=[1, 2])}, span(0, 1, 6)
    narrow = tempered.sweep(sphere_job(models, noise=noise, ridge=[0.2, 0.7]))
    before = tempered.seconds()
    wide = sphere_job(models, noise=noise, ridge=span(0, 0.9, 10))
    grown = tempered.sweep(wide, ranks=2)
    with h5py.File(tempered.folder / "job.h5") as file:
        assert file["m/excess"].chunks == (1, 1, 6, 10, 1, 1)
    assert before.items() <= tempered.seconds().items()
    fresh = tempered.sweep(wide, out="fresh.h5")
    assert_same_report(grown, fresh)
    for row in fresh + narrow:
        del row["best_ridge"], row["overfitting_cost"]  # these two compare the ridges
    assert_same_report([row for row in fresh if row["ridge"] in (0.2, 0.7)], narrow)


def test_noise_can_be_added_to_a_job_without_any(tempered):
    tempered.sweep(sphere_job(noise=0))
    assert_same_report(tempered.sweep(sphere_job()), tempered.sweep(sphere_job(), out="fresh.h5"))


def test_a_new_tolerance_retries_what_it_could_change(tempered):
    job = sphere_job({"m": kernel("gaussian", solver="dense")}, d=3, n=[10, 60], noise=1)
    for tolerance, last in [(1e-10, "unresolved"), (1e-3, "ok"), (1e-10, "unresolved")]:
        assert [row["status"] for row in tempered.sweep({**job, "tolerance": tolerance})] == ["ok", last]


def test_another_solver_retries_only_the_failures(tempered):
    job = sphere_job({"m": kernel("gaussian", solver="dense")}, d=3, n=[10, 200], noise=1)
    kept, failed = tempered.sweep(job)
    again, solved = tempered.sweep(job, "--set", "models.m.solver=auto")
    assert (again, failed["status"], solved["status"]) == (kept, "unresolved", "ok")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("seed=2", "its seed is 1"),
        ("trials=2", "it has 3 trials"),
        ("noise_draws=exact", "its noise_draws is 4"),
        ("data.source=cube", "its source is sphere"),
        ("data.target=x2", "target = x1"),
        ("data.test_points=60", "test_points = 50"),
        ("grid.n=[10,50]", "n = 40"),
        ("models.m.kernel=gaussian", "its kernel is laplace"),
        ("models.m.bandwidth=2", "bandwidth = 1"),
        ("models={other: {method: kernel, kernel: laplace}}", "a model 'm'"),
    ],
)
def test_a_job_that_contradicts_the_file_is_refused(tempered, change, cause):
    tempered.sweep(sphere_job())
    assert cause in tempered.refusal("run", "job.yaml", "--set", change)


def test_a_table_is_known_by_its_numbers(tempered):
    text = "x,y\n0.5,1\n1.5,2\n3,5\n4,1\n"
    tempered.write(text, "a.csv")
    expected = tempered.sweep(table_job(3, train="a.csv", test_points=1))
    tempered.write(text.replace(",", ";"), "moved.csv")
    assert "nothing was left" in tempered.call("run", "job.yaml", "--set", "data.train=moved.csv").stderr
    tempered.write(text.replace("5", "6"), "moved.csv")
    assert "other training or test rows" in tempered.refusal("run", "job.yaml", "--set", "data.train=moved.csv")
    assert "have changed" in tempered.refusal("replay", "job.h5", "--noise", 0, "-o", "one.h5")
    (tempered.folder / "moved.csv").unlink()
    assert tempered.csv("report", "job.h5") == expected


def test_other_files_are_refused_and_left_alone(tempered):
    tempered.sweep(sphere_job())
    whole = (tempered.folder / "job.h5").read_bytes()
    (tempered.folder / "cut.h5").write_bytes(whole[: len(whole) // 2])
    with h5py.File(tempered.folder / "foreign.h5", "w") as file:
        file["x"] = [1, 2]
    for name, cause in [
        ("job.yaml", "not a results file"),
        ("foreign.h5", "not a results file"),
        ("cut.h5", "cut short"),
    ]:
        for command in (["run", "job.yaml", "-o"], ["report"], ["status"], ["replay", "-o", "one.h5"]):
            assert cause in tempered.refusal(*command, name)
    assert "is not a replay" in tempered.refusal("replay", "job.h5", "--n", 10, "--noise", 0, "-o", "job.h5")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_file_of_each_format_is_read_and_extended(tempered, version):
    shutil.copy(ROOT / f"tests/data/format-{version}.h5", tempered.folder / "job.h5")
    (tempered.folder / "job.h5").chmod(0o644)
    with h5py.File(tempered.folder / "job.h5") as file:
        job = file.attrs["job"]
    assert_same_report(tempered.csv("report", "job.h5"), tempered.sweep(job, out="fresh.h5"))
    more = ["--set", "trials=3"]
    assert_same_report(tempered.sweep(job, *more), tempered.sweep(job, *more, out="fresh.h5"))
