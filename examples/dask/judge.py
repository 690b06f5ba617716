"""Judges many candidates on a Dask cluster, and prints a verdict for each.

python judge.py --task relu.py answers/*.txt                # generated kernels, on a local cluster
python judge.py candidates/*/                               # projects, each against its own spec
python judge.py --scheduler tcp://HOST:8786 candidates/*/   # workers need Toprope, and PyTorch for a task
"""
# mypy: disable-error-code="import-not-found, no-untyped-call"

import argparse
import sys
from pathlib import Path

import toprope
from distributed import Client, LocalCluster, as_completed


def read(candidate: Path) -> str | dict[str, bytes]:
    """Workers need not see our files, so they get the contents."""
    if candidate.is_file():
        return candidate.read_text(encoding="utf-8", errors="replace")
    return {
        str(path.relative_to(candidate)): path.read_bytes() for path in candidate.rglob("*") if path.is_file()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("candidates", nargs="+", type=Path)
    parser.add_argument("--task", type=Path, help="a KernelBench file")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    parser.add_argument(
        "--timeout", type=float, help="seconds for one candidate, or without a task for one launch"
    )
    arguments = parser.parse_args()
    call, task = (toprope.judge, [read(arguments.task)]) if arguments.task else (toprope.test, [])

    all_passed = True
    with Client(arguments.scheduler or LocalCluster(host="127.0.0.1", dashboard_address=None)) as client:
        # Each runs in processes of its own, so a kernel that crashes or hangs costs no worker.
        candidates = {
            client.submit(call, read(each), *task, timeout=arguments.timeout, threads=1, pure=False): each
            for each in arguments.candidates
        }
        for future, report in as_completed(candidates, with_results=True):
            stages = [case["stage"] for case in report.cases if case.get("stage")]
            print(
                report.verdict, candidates[future], *stages, *sorted({each.rule for each in report.findings})
            )
            all_passed &= report.passed
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
