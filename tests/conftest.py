import shutil

import pytest
from hypothesis import HealthCheck, settings

from hybrid import Collection
from hybrid.dense.encoder import Model
from hybrid.indexing.warm_up import compile_kernels
from hybrid.locations import bundled, cache_folder
from hybrid.progress import Job

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def first_run():
    """Pay for compiling and for the model once, so that no test waits for them."""
    compile_kernels(Job())
    Model("default").prepare(Job())


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own indexes. The model and the compiled kernels come from the user's cache."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HYBRID_HOME", str(path))
    return path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture(scope="session")
def library_home(tmp_path_factory):
    path = tmp_path_factory.mktemp("library-home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYBRID_HOME", str(path))
        Collection.open(bundled("assets/library")).update()
    return path


@pytest.fixture
def library(library_home, home):
    """The sample library, with both sides complete."""
    shutil.copytree(library_home, home, dirs_exist_ok=True)
    with Collection.open(bundled("assets/library")) as collection:
        yield collection


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """No model has been prepared, but the kernels need not be compiled again."""
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/kernels").symlink_to(cache_folder() / "kernels")
    monkeypatch.setenv("HYBRID_CACHE", str(tmp_path / "cache"))


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time of their making, and all workers must give a test the same name."""
    return argname if isinstance(val, bytes) else None
