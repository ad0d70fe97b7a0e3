import pytest

from support import imported


@pytest.fixture
def add(empty, tmp_path):
    """Imports lines of CSV into the empty project, as a layer."""

    def add(layer, *lines, **options):
        path = tmp_path / f"{layer}.csv"
        path.write_text("\n".join(lines) + "\n", "utf-8")
        imported(empty, path, **options)

    return add
