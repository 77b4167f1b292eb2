"""Where MLflow's runs are stored."""

import os
import sqlite3
from collections.abc import Container
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote

OWN = Path("mlflow/mlflow.db")  # the workspace's
SQLITE = "sqlite:///"
QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def uri_of(database: Path) -> str:
    return SQLITE + quote(str(database.resolve()))


def database_of(uri: str) -> Path | None:
    """None for a server."""
    path = unquote(uri.removeprefix(SQLITE).partition("?")[0])
    return Path(path).resolve() if uri.startswith(SQLITE) else None


def chosen_uri() -> str:
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    return os.environ.get("MLFLOW_TRACKING_URI") or uri_of(OWN)


def artifacts_of(database: Path) -> str:
    return (database.parent / "artifacts").as_uri()


def rehome(database: Path, experiments: Container[str]) -> None:
    """Artifact locations are absolute, so they are rewritten when a store has moved.

    That takes SQL: MLflow has no call that changes a location, and makes a relative one absolute.
    """
    home = artifacts_of(database)
    with closing(sqlite3.connect(database, timeout=30)) as db, db:
        for name, old in db.execute("SELECT name, artifact_location FROM experiments").fetchall():
            if name in experiments and old != home:
                for table, column in ("experiments", "artifact_location"), ("runs", "artifact_uri"):
                    db.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, home)
                    )
