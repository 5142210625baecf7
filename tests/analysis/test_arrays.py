"""Binary files, svmlight files and objects in memory."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.lib import format as npy
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from sparsecheck.errors import InputError
from sparsecheck.reading.data import load_data
from sparsecheck.reading.vectors import Vector

X = np.array([[0.5, 0, 2], [0, 1.25, 0], [3, 0, -1], [0, 7, 0]])
Y, W = np.array([1.0, -2, 3, 0.5]), np.array([1.0, 2, 0, 1])


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dense(data):
    return data.X.toarray().tolist() if sparse.issparse(data.X) else data.X.tolist()


def test_each_binary_format_gives_its_response_and_weights():
    np.save("X.npy", X)
    np.save("y.npy", Y[:, None])
    np.savetxt("w.txt", W)
    np.save("all.npy", np.column_stack([X, Y, W]))
    np.savez_compressed("all.npz", X=X, y=Y, w=W)
    np.savez("other.npz", data=X, target=Y, w=W)
    sparse.save_npz("sparse.npz", sparse.coo_matrix(X))
    dump_svmlight_file(X, Y, "data", zero_based=False)
    for path, response, weights in [
        ("X.npy", "y.npy", "w.txt"),
        ("all.npy", "3", "4"),
        ("all.npz", None, "w"),
        ("other.npz", "target", "w"),
        ("sparse.npz", "y.npy", "w.txt"),
        ("data", None, "w.txt"),
    ]:
        data = load_data(path, response, weights)
        assert (dense(data), data.y.tolist(), data.weights.tolist()) == (X.tolist(), Y.tolist(), W.tolist())
        assert sparse.issparse(data.X) == (path in ("sparse.npz", "data"))


def test_svmlight_numbering_is_settled_or_asked_for():
    padded = np.column_stack([np.zeros(4), X])
    dump_svmlight_file(padded, Y, "data.svm", zero_based=True)
    assert dense(load_data("data.svm", coef=Vector("coef", np.ones(3)))) == X.tolist()
    assert load_data("data.svm", coef=Vector("coef", np.ones(5))).X.shape == (4, 5)
    coef = Vector("coef", np.array([0.0, 1, 1, 0]))
    with pytest.raises(InputError, match="--first-feature"):
        load_data("data.svm", coef=coef)
    assert dense(load_data("data.svm", coef=coef, first_feature=0)) == padded.tolist()


def test_a_bad_svmlight_line_is_located(tmp_path):
    (tmp_path / "data.svm").write_text("1 1:2\n2 2:3\n3 2:x\n4 1:1\n")
    with pytest.raises(InputError, match=r"data.svm, row 3"):
        load_data("data.svm")


def test_no_pickle_is_loaded(tmp_path):
    np.save("objects.npy", np.array([[1, None]], dtype=object))
    np.savez("objects.npz", X=sparse.csr_array(X))
    (tmp_path / "model.pkl").touch()
    for path in ["objects.npy", "objects.npz", "model.pkl"]:
        with pytest.raises(InputError, match="pickle"):
            load_data(path)


def test_a_declared_size_is_refused_before_anything_is_read():
    with open("huge.npy", "wb") as file:
        npy.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.write("huge.npy", "X.npy")
    sparse.save_npz("wide.npz", sparse.coo_array((3, 10**12)))
    for path in ["huge.npy", "huge.npz", "wide.npz"]:
        with pytest.raises(InputError, match="the limit is"):
            load_data(path)


def test_damaged_files_are_refused(tmp_path):
    np.save("cut.npy", X)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-8])
    (tmp_path / "text.npz").write_text("1,2\n")
    np.savez("stray.npz", format=b"csr", shape=(1, 2), data=[1.0], indices=[9], indptr=[0, 1])
    for path in ["cut.npy", "text.npz", "stray.npz", "absent.csv"]:
        with pytest.raises(InputError, match=path):
            load_data(path)


def test_objects_in_memory_are_neither_copied_nor_changed():
    assert np.shares_memory(load_data(X, Y).X, X)
    repeated = sparse.csc_array(([1.0, 2.0], [0, 0], [0, 2]), shape=(1, 1))
    assert dense(load_data(repeated)) == [[3]]
    assert repeated.nnz == 2


def test_a_bare_matrix_keeps_a_column_that_counts():
    data = load_data(np.column_stack([np.arange(9), np.ones(9)]))
    assert (data.X.shape, len(data.notes)) == ((9, 2), 1)


def test_frames_keep_their_names_and_sparsity():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    data = load_data(frame.assign(y=Y).reset_index(), "y")
    assert (data.names, dense(data)) == (("a", "b", "c"), X.tolist())
    data = load_data(frame.astype(pd.SparseDtype(float, 0)), Y)
    assert (data.names, sparse.issparse(data.X), dense(data)) == (("a", "b", "c"), True, X.tolist())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.where(X == 7, np.nan, X), Y), r"X, row 3, column '1': the value is missing"),
        ((np.ma.masked_equal(X, 7), Y), r"X, row 3, column '1': the value is missing"),
        ((sparse.csr_array(np.where(X == 7, np.inf, X)), Y), r"X, row 3, column 1"),
        ((pd.DataFrame({"a": pd.array([5, None], "Int64")}), [1, 2]), r"row 1, column 'a'.*missing"),
        ((X * 1j, Y), "not a number"),
        (([[1, 2], [3]], [1, 2]), "differ in length"),
        ((X, Y[:3]), "3 values, but X has 4 rows"),
        ((X, X), "one list of numbers"),
        ((X[:0], Y[:0]), "no rows"),
        ((X, Y, -W), "negative"),
        ((X, Y, 0 * W), "every weight is zero"),
    ],
)
def test_bad_objects_are_refused_with_their_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        load_data(*arguments)
