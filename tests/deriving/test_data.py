import pytest

from symbolic.deriving.inputs.data import sample_of
from symbolic.errors import InputError


@pytest.fixture
def read(tmp_path):
    def run(text, wanted=None, header=None, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return sample_of(tmp_path / "data.csv", wanted or {"x": None}, header)

    return run


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-2\n3\n",
        "time\r\n1.5\r\n  \r\n−2\r\n3",
        '"","x"\n"1",1.5\n"2",-2\n"3",3\n',  # R's write.csv
        '"";"x"\n"1";1,5\n"2";-2\n"3";3\n',  # write.csv2
        '"x"\n"1" 1.5\n"2" -2\n"3" 3\n',  # write.table
        ",0\n0,1.5\n1,-2.0\n2,3.0\n",  # pandas
        "Unnamed: 0,time\n0,1.5\n1,-2.0\n2,3.0\n",
        "Waiting time\n1,5\n-2\n3\n",
        "name\ttime\nAnn Lee\t1.5\nBob\t-2\nCy\t3\n",
        "Survey of May,\n,\nname,time\nAnn,1.5\nBob,-2\nCy,3\n,\n",
        "# by hand\nt,X\n7,1.5\n8,-2\n9,3\n",
    ],
)
def test_a_column_is_read_as_people_and_programs_write_it(read, text):
    assert list(read(text).columns["x"]) == [1.5, -2, 3]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_column_is_found_by_name_in_any_encoding(read, encoding):
    assert list(read("Größe,b\n1,2\n3,4\n", {"x": "Größe"}, encoding=encoding).columns["x"]) == [1, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\n1.5\n2.0\n", "data.csv:1: `0` may be the column's name or an observation"),
        ("2019\n4\n7\n5\n", "`2019` may be the column's name"),
        ("N/A\n1\n2\n", "data.csv:1: a value is missing"),
        ("#N/A\n1\n2\n", "data.csv:1: a value is missing"),
        ('x\n1\n""\n2\n', "data.csv:3: a value is missing"),
        ("x\nlost\n1\n2\n", "data.csv:2: `lost` is not a number"),
        ("12%\n1\n2\n", "data.csv:1: `12%` is not a number"),
        ("a,b\n1,2\n3,4\n", "its columns are `a` and `b`. Choose one with --column NAME"),
        ("x,x\n1,2\n3,4\n", "2 columns named `x`"),
        ("name,x\nAnn,1,5\nBob,2,5\n", "data.csv:2: there are 3 cells"),
        ("x\n1,200\n950\n", "`1,200` may have decimals or thousands"),
        ("name,x\nAnn,1\nBob,2\nTotal,3\n", "data.csv:4: the row `Total` is no observation"),
    ],
)
def test_a_file_that_is_ambiguous_or_incomplete_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_user_settles_a_header_that_is_a_number(read):
    text = "0\n1.5\n2.0\n"
    assert [len(read(text, header=header)) for header in (True, False)] == [2, 3]
    assert len(read(text, {"x": "0"})) == 2


def test_a_first_value_like_the_rest_is_an_observation(read):
    assert read("0\n3\n1\n").taken == "no header, so line 1 (`0`) is the first observation"
    assert len(read("2019\n2004\n2021\n")) == 3


def test_letters_name_their_columns(read):
    sample = read("t,dist\n1,2\n3,4\n", {"y": "dist", "t": None})
    assert {letter: list(column) for letter, column in sample.columns.items()} == {"y": [2, 4], "t": [1, 3]}
    assert sample.taken == "line 1 is the header; y is the column `dist` and t is the column `t`"


def test_columns_come_from_python_too():
    assert list(sample_of({"y": [1, 2], "t": (3, 4)}, {"t": None}).columns["t"]) == [3, 4]
    with pytest.raises(InputError, match="differ in length"):
        sample_of({"y": [1, 2], "t": [3]}, {"y": None, "t": None})
