"""The image data sets' own files, and the script that fetches them."""

import gzip
import hashlib
import random
import shutil
import struct
import subprocess

import numpy as np
import pytest
from images import cifar, idx, pictures, svhn, write_mnist
from product import IGNORE_LEAKS, ROOT, assert_same_report
from scipy.io import savemat

PHOTO = (32, 32, 3)
IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


def image_job(source, n=20, **data):
    models = {"m": {"method": "knn"}}
    return {"trials": 2, "data": {"source": source, **data}, "grid": {"n": n, "noise": 0.25}, "models": models}


def rows_of(x, y):
    return sorted(map(tuple, np.column_stack([x.reshape(len(x), -1), y])))


def assert_replays(tempered, train, test, label_of=lambda y: y.argmax(1)):
    one = tempered.replay()
    assert rows_of(one["x"], label_of(one["y_clean"])) == rows_of(train[0] / 255, train[1])
    assert np.array_equal(one["x_test"], test[0].reshape(len(test[0]), -1) / 255)
    assert np.array_equal(label_of(one["y_test"]), test[1])


def test_mnist_is_read_however_it_was_downloaded(tempered):
    train, test = write_mnist(tempered.folder / "plain")
    expected = tempered.sweep(image_job("mnist", 200, path="plain"))
    assert_replays(tempered, train, test)
    write_mnist(tempered.folder / "packed", packed=True)
    write_mnist(tempered.folder / "dotted", dot=".")
    write_mnist(tempered.folder / "torch/raw")
    write_mnist(tempered.folder / "torch/raw", packed=True)
    pair = [f"plain/{IMAGES}", f"packed/{LABELS}.gz"]
    before = tempered.seconds()
    for data in [{"path": name} for name in ("packed", "dotted", "torch/")] + [
        {"train": pair, "test": "packed/t10k-images-idx3-ubyte.gz"}
    ]:
        assert_same_report(tempered.sweep(image_job("mnist", 200, **data)), expected)
        assert tempered.seconds() == before
    assert_same_report(tempered.sweep(image_job("mnist", 200, path="plain"), out="three.h5", ranks=3), expected)


def test_classes_are_grouped_and_chosen_in_the_order_given(tempered):
    sets = write_mnist(tempered.folder)
    codes = {7: 0, 2: 1, 3: 1, 0: 2}
    kept = [(x[np.isin(y, [*codes])], np.array([codes[label] for label in y if label in codes])) for x, y in sets]
    job = image_job("mnist", 80, path=".", classes=[7, [2, 3], 0])
    tempered.sweep(job)
    assert_replays(tempered, *kept)
    assert "only 80 training rows" in tempered.refusal("run", "job.yaml", "--set", "grid.n=81")
    assert "other training or test rows" in tempered.refusal("run", "job.yaml", "--set", "data.classes=[0, [2, 3], 7]")
    assert "its task is classification" in tempered.refusal("run", "job.yaml", "--set", "data.task=regression")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"classes": [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]]}, lambda y: y % 2 * 2.0 - 1),
        ({"classes": [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]], "task": "regression"}, lambda y: y % 2 * 2.0 - 1),
        ({"task": "regression"}, lambda y: y),
    ],
)
def test_two_classes_are_minus_one_and_one_and_regression_keeps_the_digits(tempered, data, code):
    sets = write_mnist(tempered.folder)
    (row,) = tempered.sweep(image_job("mnist", 200, path=".", **data))
    assert (row["error"] is None) == ("task" in data)
    assert_replays(tempered, *[(x, code(y)) for x, y in sets], label_of=lambda y: y)


def test_cifar_and_svhn_give_the_same_rows(tempered):
    train, test = pictures(50, PHOTO, 1), pictures(20, PHOTO, 2)
    folder = tempered.folder / "cifar-10-batches-bin"
    folder.mkdir()
    for batch in range(5):
        (folder / f"data_batch_{batch + 1}.bin").write_bytes(cifar(*(a[10 * batch :][:10] for a in train)))
    (folder / "test_batch.bin").write_bytes(cifar(*test))
    savemat(tempered.folder / "train_32x32.mat", svhn(*train), do_compression=True)
    savemat(tempered.folder / "test_32x32.mat", svhn(*test, dtype=float))
    for source in ("cifar10", "svhn"):
        tempered.sweep(image_job(source, 50, path="."))
        assert_replays(tempered, *[(x.transpose(0, 3, 1, 2), y) for x, y in (train, test)])
        (tempered.folder / "job.h5").unlink()
    (folder / "data_batch_3.bin").unlink()
    assert (
        "only 4 of the 5 training files" in tempered.call("plan", tempered.write(image_job("cifar10", path="."))).stderr
    )
    held_out = image_job("svhn", 40, train="train_32x32.mat", test_points=10)
    assert tempered.sweep(held_out)[0]["status"] == "ok"


X, Y = pictures(200, (6, 7))
PACKED = gzip.compress(idx(X))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (IMAGES, idx(X)[:-50], "claims 200 images, but it holds 198"),
        (IMAGES, idx(X)[:9], "cut short within its header"),
        (IMAGES, idx(X) + b"\0", "holds more than the 200 images"),
        (IMAGES, struct.pack(">xxBB3I", 8, 3, 10**9, 6, 7) + X.tobytes(), "claims 1000000000 images, but it holds 200"),
        (IMAGES, struct.pack(">xxBB3I", 8, 3, *[2**32 - 1] * 3), "its header claims"),
        (IMAGES, PACKED[:-30], "gzip file is cut short"),
        (IMAGES, PACKED[:-4], "gzip file is cut short"),
        (IMAGES, PACKED[:-8] + bytes(8), "gzip file is damaged"),
        (IMAGES, b"<html>Not found</html>", "not an IDX file"),
        (IMAGES, b"", "not an IDX file"),
        (IMAGES, idx(Y), "holds labels, not images"),
        (LABELS, idx(Y[:150]), "has 150 labels, but"),
        (LABELS, idx(X), "holds images, where the labels"),
        ("t10k-images-idx3-ubyte", idx(X[:60, :5].copy()), "have 35 pixels, but the others have 42"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_idx_file_is_refused_by_name(tempered, name, content, cause):
    write_mnist(tempered.folder)
    (tempered.folder / name).write_bytes(content)
    message = tempered.refusal("plan", tempered.write(image_job("mnist", path=".")))
    assert f"{name}: " in message
    assert cause in message


def test_bad_photos_are_refused_by_name(tempered):
    x, y = pictures(30, PHOTO)

    def refusal(source):
        message = tempered.refusal("plan", tempered.write(image_job(source, 5, train="bad.file", test_points=5)))
        assert "bad.file: " in message
        return message

    bad = tempered.folder / "bad.file"
    for content, cause in [
        (cifar(x, y)[:-1], "record 30 has 3072 of"),
        (b"\x80\x02}q" * 999, "label 128"),
        (b"", "no images"),
    ]:
        bad.write_bytes(content)
        assert cause in refusal("cifar10")
    whole = svhn(x, y)
    for variables, cause in [
        (whole | {"y": whole["y"][:29]}, "29 labels, but 30 images"),
        (whole | {"y": whole["y"] + 1}, "has the label 11"),
        (whole | {"X": whole["X"] / 255}, "not 32 x 32 x 3 x N of uint8"),
        ({"X": whole["X"]}, "no variable y"),
    ]:
        savemat(bad, variables, appendmat=False)
        assert cause in refusal("svhn")
    for packed in (False, True):
        for order in (whole, dict(reversed(whole.items()))):
            savemat(bad, order, appendmat=False, do_compression=packed)
            content = bad.read_bytes()
            for size in (0, 100, 200, len(content) // 2, len(content) - 20):
                bad.write_bytes(content[:size])
                refusal("svhn")
    savemat(bad, whole, appendmat=False)
    content = bad.read_bytes()
    for claimed in (31, 2**30):
        bad.write_bytes(content.replace(struct.pack("<4i", 32, 32, 3, 30), struct.pack("<4i", 32, 32, 3, claimed)))
        assert f"{claimed} images" in refusal("svhn")


def test_damage_within_a_packed_mat_file_never_changes_the_images(tempered):
    path, moments = tempered.folder / "a.mat", random.Random(1)
    savemat(path, svhn(*pictures(30, PHOTO)), do_compression=True)
    content, job = path.read_bytes(), image_job("svhn", 20, train="a.mat", test_points=5)
    tempered.sweep(job)
    for _ in range(12):
        at = moments.randrange(200, len(content) - 200)
        path.write_bytes(content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :])
        assert "a.mat: " in tempered.call("plan", "job.yaml", status=2, environment=IGNORE_LEAKS).stderr


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({}, "either path"),
        ({"path": ".", "train": IMAGES}, "either path"),
        ({"path": "nowhere"}, "nowhere: cannot read this folder"),
        ({"path": "empty"}, "has no file named train-images"),
        ({"train": "renamed"}, "list [IMAGES, LABELS]"),
        ({"path": ".", "classes": [1, 10]}, "lists '10', but no row"),
        ({"path": ".", "classes": [[1, 2], [2, 3]]}, "lists 2 twice"),
        ({"path": ".", "classes": [[1, 2]]}, "from 2 to 1000 classes"),
        ({"path": ".", "classes": [[1], []]}, "an empty list"),
        ({"path": ".", "classes": 2}, "takes a list"),
        ({"path": ".", "test_points": 61}, "cannot take 61 test rows from the 60"),
        ({"path": ".", "task": "clasification"}, "did you mean 'classification'"),
    ],
)
def test_bad_keys_are_refused(tempered, data, cause):
    write_mnist(tempered.folder)
    (tempered.folder / "empty").mkdir()
    shutil.copy(tempered.folder / IMAGES, tempered.folder / "renamed")
    assert cause in tempered.refusal("plan", tempered.write(image_job("mnist", **data)))


def test_fetch_keeps_only_the_published_bytes(tmp_path):
    write_mnist(tmp_path / "mirror", packed=True)
    script = tmp_path / "fetch"

    def fetch():
        command = ["bash", script, "-o", tmp_path / "my data", "-m", (tmp_path / "mirror").as_uri(), "mnist"]
        return subprocess.run(command, capture_output=True, text=True)

    lines = (ROOT / "jobs/fetch").read_text().splitlines()
    script.write_text("\n".join(lines))
    assert (fetch().returncode, list((tmp_path / "my data/mnist").iterdir())) == (1, [])
    assert "SHA-256 differs" in fetch().stderr
    for path in (tmp_path / "mirror").iterdir():
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        lines = [line[:-64] + digest if f" {path.name} " in line else line for line in lines]
    script.write_text("\n".join(lines))
    assert fetch().stderr.count("fetch: file:") == 4
    assert (fetch().returncode, fetch().stderr) == (0, "")
    assert (tmp_path / f"my data/mnist/{IMAGES}.gz").read_bytes() == (tmp_path / f"mirror/{IMAGES}.gz").read_bytes()
