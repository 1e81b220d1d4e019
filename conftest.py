"""Gives each run of the tests a cache of its own, so that the user's is neither trusted nor touched."""

import tempfile

import pytest


def pytest_configure(config):
    folder, environment = tempfile.TemporaryDirectory(ignore_cleanup_errors=True), pytest.MonkeyPatch()
    environment.setenv("SYMBOLIC_CACHE_DIR", folder.name)
    environment.setenv("SYMBOLIC_DEBUG", "1")  # a crash in the reader fails a test
    environment.delenv("GITHUB_WORKSPACE", raising=False)  # it would change the paths in annotations
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(environment.undo)
