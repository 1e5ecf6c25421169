"""The files that jobs hand to each other."""

import gc
import weakref

import numpy as np
import pytest
from made_up import problem

from taxotext.array_file import write_arrays
from taxotext.errors import InputError
from taxotext.reproduction import store


def test_the_librarys_classes_come_back_without_what_they_have_cached(tmp_path):
    task = problem(0, dag=True).task
    store.write(tmp_path / "a", {3: (task, task.counts, [np.float32(0.5), None, "\udc80"])})
    again, counts, plain = store.read(tmp_path / "a")[3]
    assert "counts" not in vars(again) and plain == [0.5, None, "\udc80"]
    assert (again.counts == counts).all() and again.taxonomy.names == task.taxonomy.names


@pytest.mark.parametrize(
    "name", ["builtins:print", "taxotext.files:write_text", "taxotext.files:Path"]
)
def test_nothing_else_can_be_named(tmp_path, name):
    write_arrays(tmp_path / "a", "workflow", 1, {}, {"kind": name, "items": ["x"]})
    with pytest.raises(InputError, match="damaged"):
        store.read(tmp_path / "a")


def test_a_file_is_let_go_without_collecting_garbage(tmp_path, request):
    request.addfinalizer(gc.enable)
    gc.disable()
    written = weakref.ref(array := np.arange(3))
    store.write(tmp_path / "a", [array])
    del array
    read = weakref.ref(store.read(tmp_path / "a")[0].base)
    assert written() is None and read() is None
