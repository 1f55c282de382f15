"""The grammar of a job, and what is said when it is broken."""

import resource
import subprocess

import h5py
import pytest
import yaml
from images import write_mnist
from product import PROGRAM, ROOT, sphere_job

JOB = """\
trials: 2
data:
  source: sphere
  target: x1
  test_points: 20
grid:
  d: 3
  n: [5, 10]
  ridge: 0.1
models:
  m: {method: kernel, kernel: laplace, bandwidth: 1}
"""


def resolved(tempered, text, *options):
    tempered.sweep(text, *options)
    with h5py.File(tempered.folder / "job.h5") as file:
        return yaml.safe_load(file.attrs["job"])


@pytest.mark.parametrize(
    ("axis", "text", "values"),
    [
        ("n", "{from: 10, to: 1e2, count: 5, scale: log}", [10, 18, 32, 56, 100]),
        ("n", "{from: 1, to: 3, count: 9}", [1, 2, 3]),
        ("n", "[2^4, 1e1, '7']", [7, 10, 16]),
        ("n", "[5,10, 15]", [5, 10, 15]),
        ("noise", "{from: 0, to: 0.3, count: 4}", [0, 0.1, 0.2, 0.3]),
        ("ridge", "{from: 1, to: 1e-3, count: 4, scale: log}", [0.001, 0.01, 0.1, 1]),
        ("ridge", "[-2^2 + 5, log(exp(2)), 1e-3]", [0.001, 1, 2]),
    ],
)
def test_axes(tempered, axis, text, values):
    assert resolved(tempered, JOB, "--set", f"grid.{axis}={text}")["grid"][axis] == values


def test_defaults(tempered):
    job = resolved(
        tempered, "{data: {source: cube}, grid: {d: 2, n: 3}, models: {m: {method: kernel, kernel: erf_ntk}}}"
    )
    assert job == {
        **{"seed": 1, "trials": 16, "noise_draws": 16, "tolerance": 1e-3},
        "data": {"source": "cube", "task": "regression", "target": "0", "test_points": 2000, "off_manifold_noise": 0},
        "grid": {"d": [2], "n": [3], "noise": [0], "ridge": [0]},
        "models": {
            "m": {"method": "kernel", "kernel": "erf_ntk", "solver": "auto"}
            | {"depth": 1, "weight_variance": 2, "bias_variance": 0.1}
        },
    }


def test_aliases_merge_and_set_changes_one_of_them(tempered):
    text = JOB.replace("m: {", "m: &base {") + "  same: *base\n  wide: {<<: *base, bandwidth: 3}\n"
    models = resolved(tempered, text, "--set", "models.same.bandwidth=2")["models"]
    assert {name: model["bandwidth"] for name, model in models.items()} == {"m": 1, "same": 2, "wide": 3}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_job_saved_on_windows(tempered, encoding):
    (tempered.folder / "saved.yml").write_bytes(JOB.replace("\n", "\r\n").encode(encoding))
    tempered.call("run", "saved.yml")
    assert tempered.csv("report", "saved.h5") == tempered.sweep(JOB)


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
BOMB += "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12))

MISTAKES = [
    ("trials", "trails", 1, "unknown key 'trails' in the job; did you mean 'trials'?"),
    ("bandwidth", "bandwith", 11, "did you mean 'bandwidth'?"),
    ("method", "metod", 11, "did you mean 'method'?"),
    ("laplace", "Laplacian", 11, "did you mean 'laplace'?"),
    ("bandwidth: 1", "solver: magic", 11, "choose from auto, ridge_path, iterative, dense"),
    ("bandwidth: 1", "depth: 2", 11, "unknown key 'depth' in model 'm'"),
    ("trials: 2", "noise_draws: Exact", 1, "did you mean 'exact'?"),
    ("  d: 3", "  d: 3\n  d: 4", 8, "'d' is repeated (first in line 7)"),
    ("  d: 3\n", "", 7, "grid needs the key 'd'"),
    ("ridge: 0.1", "ridge: 1,5", 9, "decimals with a point"),
    ("ridge: 0.1", "ridge: [0,5, 1]", 9, "decimals with a point"),
    ("ridge: 0.1", "ridge: [1,5, 7.5]", 9, "the comma after 1 has no space"),
    ("bandwidth: 1", "ridge: 1,5", 11, "the comma in '1,5'"),
    ("bandwidth: 1", "bandwidth: max(1, n)", 11, "in quotes"),
    ("ridge: 0.1", "ridge:", 9, "ridge has no value"),
    ("ridge: 0.1", "ridge: .nan", 9, "cannot read"),
    ("ridge: 0.1", "ridge: 1e999", 9, "ridge"),
    ("ridge: 0.1", "ridge: {from: 0, to: 1, count: 3, scale: log}", 9, "cannot reach 0"),
    ("[5, 10]", "-5", 8, "n must be 1 or more, not -5"),
    ("[5, 10]", "2.5", 8, "a whole number"),
    ("[5, 10]", "[]", 8, "empty list"),
    ("[5, 10]", "[5, 5]", 8, "5 twice"),
    ("[5, 10]", "[[5]]", 8, "single value"),
    ("[5, 10]", "2 * d", 8, "a number is needed"),
    ("[5, 10]", "[5, 10", 9, "not valid YAML"),
    ("  d: 3", "\td: 3", 7, "not tabs"),
    ("trials: 2", "trials:\u00a02", 2, "no-break spaces"),
    ("bandwidth: 1", "bandwidth: 0", 11, "above 0"),
    ("bandwidth: 1", "bandwidth: sqrt(7 - n)", 11, "gives NaN at n = 10, d = 3"),
    ("bandwidth: 1", "bandwidth: n**2", 11, "x^2"),
    ("bandwidth: 1", "bandwidth: n = 2", 11, "cannot assign"),
    ("bandwidth: 1", "bandwidth: 1 / k", 11, "'k' is unknown"),
    ("laplace, bandwidth: 1", "matern, nu: 2", 11, "one of 0.5, 1.5, 2.5"),
    ("laplace, bandwidth: 1", "formula, formula: sin(r) / r", 11, "gives NaN between a training point and itself"),
    ("laplace, bandwidth: 1", "formula", 11, "needs the key 'formula'"),
    ("target: x1", "target: log(x1)", 4, "gives NaN at d = 3"),
    ("target: x1", "target: x4", 4, "uses x4, but the grid has d = 3"),
    ("target: x1", "target: x0", 4, "'x0' is unknown"),
    ("  m:", "  =cmd:", 11, "cannot name a model"),
    ("trials: 2\n", BOMB, 7, "aliases expand to more than"),
    ("trials: 2", "trials: &a [*a]", 1, "inside its own anchor"),
    ("trials: 2", "trials: " + "[" * 100000, 1, "nested more than"),
    ("d: 3\n  n: [5, 10]", "d: &r {from: 1, to: 1e5, count: 1e5}\n  n: *r", 7, "the limit is 1e+08"),
    ("models:", "---\nmodels:", 11, "a second YAML document"),
    (JOB, "", 1, "not a job"),
]


@pytest.mark.parametrize(("old", "new", "line", "cause"), MISTAKES, ids=[mistake[3] for mistake in MISTAKES])
def test_a_mistake_is_named_with_its_line(tempered, old, new, line, cause):
    message = tempered.refusal("run", tempered.write(JOB.replace(old, new)))
    assert message.startswith(f"tempered: job.yaml:{line}: ")
    assert cause in message


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "grid.n=-1"], "--set: n must be"),
        (["--set", "grid.nosie=1"], "did you mean 'noise'?"),
        (["--set", "trials"], "is not KEY=VALUE"),
        (["--set", "trials.x=1"], "'trials' holds no keys"),
        (["-o", "absent/out.h5"], "absent/out.h5: cannot write: No such file"),
        (["-o", "."], "not a regular file"),
        (["--set", "trials=1e8", "--set", "data.test_points=1e6"], "no space on the disk"),
        (["--group-size", "100000"], "more than the"),
    ],
)
def test_all_ranks_refuse_with_one_voice(tempered, options, cause, ranks):
    assert cause in tempered.refusal("run", tempered.write(JOB), *options, ranks=ranks)


def test_a_write_that_fails_part_way_leaves_the_old_file(tempered):
    tempered.sweep(sphere_job(test_points=2000))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    assert "job.h5: cannot write: File too large" in tempered.refusal(
        "run", "job.yaml", "--set", "trials=99", preexec_fn=limit
    )


def test_a_full_disk(tempered):
    script = "mkdir disk && mount -t tmpfs -o size=64k none disk || exit 99; "
    script += '"$0" run job.yaml -o disk/a.h5; echo $?; ls disk'
    tempered.write(sphere_job(test_points=5000))
    result = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, PROGRAM], cwd=tempered.folder, capture_output=True, text=True
    )
    if result.returncode != 0:
        pytest.skip(f"cannot mount a small disk: {result.stderr}")
    assert result.stdout == "2\n"
    assert "disk/a.h5: no space on the disk" in result.stderr


@pytest.mark.parametrize("command", ["run", "plan", "status", "report", "verdict", "theory", "plot", "replay"])
def test_help_version_and_usage(tempered, command):
    assert tempered.call(command, "--help").stdout.startswith(f"Usage: tempered {command} ")
    assert tempered.call(command, "--version").stdout == tempered.call("--version").stdout
    assert f"  {command} " in tempered.call("--help").stdout
    assert tempered.call(command, status=2).stderr.startswith(f"tempered {command}: name a file")
    ranks = 2 if command in ("run", "replay") else None
    assert tempered.call(command, "--nonsense", status=2, ranks=ranks).stderr.count("--nonsense") == 1


def test_replay_names_what_it_needs(tempered):
    tempered.sweep(JOB, "--set", "models.m.bandwidth=[1,2]")
    for options, cause in [
        ([], "--n is needed; choose from 5, 10"),
        (["--n", 7], "has no n = 7"),
        (["--n", 5], "--at bandwidth=VALUE is needed"),
        (["--n", 5, "--at", "bandwith=1"], "did you mean 'bandwidth'?"),
        (["--n", 5, "--at", "bandwidth=1", "--trial", 2], "from 0 to 1"),
        (["--model", "other"], "has no model 'other'"),
    ]:
        assert cause in tempered.refusal("replay", "job.h5", "-o", "one.h5", *options)


@pytest.mark.parametrize(
    "job", sorted([*ROOT.glob("jobs/*.yaml"), *ROOT.glob("tests/bench/*.yaml")]), ids=lambda p: p.name
)
def test_shipped_jobs_can_be_planned(tempered, job):
    if job.name == "theory.yaml":  # too large to run
        assert len(tempered.csv("theory", job)) == 10000
        return
    options = ["--memory", "64G", "--ranks-per-node", 4]
    if job.name.startswith("mnist"):
        write_mnist(tempered.folder, 60000, 2000)
        options += ["--set", f"data.path={tempered.folder}"]
    assert "estimated time" in tempered.call("plan", job, *options).stdout
