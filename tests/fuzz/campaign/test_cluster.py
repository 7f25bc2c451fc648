"""Campaigns on a real Dask cluster, on the loopback interface."""

import json
import os
import signal
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from distributed import Client

from fuzz.campaign import cluster
from tests.fuzz.campaign.support import start, totals, wait_until


@pytest.fixture
def dask(fakes):
    with ExitStack() as stack:

        def launch(line, **variables):
            process = stack.enter_context(start(f"{line} --host 127.0.0.1 --no-dashboard", "dask", **variables))
            stack.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
            return process

        yield launch


@pytest.fixture
def address(dask):
    dask("scheduler --port 0 --dashboard-address 127.0.0.1:0 --scheduler-file scheduler.json")
    wait_until(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
    return json.loads(Path("scheduler.json").read_text())["address"]


def test_a_cluster_outlives_a_worker_and_refuses_one_with_another_compiler(gradsmith, dask, address):
    line = "run --target fake:wrong --seed 1 --programs 40 --no-reduce --json"
    alone = gradsmith(f"{line} --jobs 1 --out alone").json
    worker = f"worker {address} --nthreads 1 --no-nanny"
    doomed = dask(worker)
    with start(f"{line} --scheduler {address} --out cluster") as campaign:
        wait_until(lambda: list(Path().glob("cluster/findings/*")))
        doomed.kill()
        heir = dask(worker)
        assert totals(json.loads(campaign.communicate()[0])) == totals(alone)
    heir.kill()

    dask(f"{worker} --name odd-one", FAKE_VERSION="fake 2.0")
    answer = gradsmith(f"{line} --scheduler {address} --out refused")
    assert answer.status == 2
    assert "Dask worker odd-one" in answer.err
    assert "'fake 2.0'" in answer.err


def test_a_worker_that_hangs_does_not_stall_the_coordinator(dask, address, monkeypatch):
    worker = dask(f"worker {address} --nthreads 2 --no-nanny")
    with Client(address) as client:
        client.wait_for_workers(1)
    worker.send_signal(signal.SIGSTOP)
    with closing(cluster.Cluster(address, None, print)) as crew:
        monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 2)
        crew.start_worker()
        list(crew.listen(0))
        assert crew.capacity == 2


def test_an_address_without_a_scheduler_is_bad_input(gradsmith):
    answer = gradsmith("run --target fake --scheduler nonsense://here")
    assert (answer.status, "no Dask scheduler" in answer.err) == (2, True)
