import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from install_support import BUILD, cmake_setting, run


def pack(generator, pattern, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob(pattern)
    return package


@pytest.fixture(scope="session")
def future_deb(tmp_path_factory):
    """The .deb, which is slow enough to be made beside the other tests, or None without Debian's tools."""
    possible = shutil.which("dpkg-shlibdeps") and shutil.which("file")
    with ThreadPoolExecutor() as pool:
        yield pool.submit(pack, "DEB", "*.deb", tmp_path_factory.mktemp("deb")) if possible else None


@pytest.fixture(scope="session")
def prefix(future_deb, tmp_path_factory):
    """The .tar.gz, unpacked where nothing in it was told to look."""
    archive = pack("TGZ", "*.tar.gz", tmp_path_factory.mktemp("tgz"))
    folder = tmp_path_factory.mktemp("installed") / "my prefix"
    folder.mkdir()
    run("tar", "-xf", archive, "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture(scope="session")
def libdir(prefix):
    return prefix / cmake_setting("CMAKE_INSTALL_LIBDIR")
