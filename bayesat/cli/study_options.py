"""What the commands that run studies share."""

from pathlib import Path
from typing import Annotated

from typer import Option

StudyFolder = Annotated[
    Path | None, Option("--output", "-o", metavar="FOLDER", help="Keep the runs, tables and plots here, and resume.")
]
Workers = Annotated[int | None, Option(metavar="N", help="Worker processes (default: one for each core); 0 for none.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


class Status:
    """The line that a study last reported, for `progress` to show."""

    text = "Loading"

    def set(self, text: str) -> None:
        self.text = text

    def __call__(self) -> str:
        return self.text
