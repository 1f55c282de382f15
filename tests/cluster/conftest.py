import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("product")


@pytest.fixture
def tempered(tmp_path):
    from product import Product

    return Product(tmp_path)


@pytest.fixture
def slurm():
    from slurm import Slurm

    if os.geteuid() != 0:
        pytest.skip("a private Slurm needs root")
    if not shutil.which("slurmctld", path=os.environ["PATH"] + ":/usr/sbin"):
        pytest.skip("Slurm is not installed; ./setup cluster does that")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # sockets need a short path
        cluster = Slurm(Path(folder))
        yield cluster
        cluster.stop()
