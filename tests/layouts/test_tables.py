"""Tables as spreadsheets save them."""

import openpyxl
import pytest

from eyeset import EyesetError
from eyeset.files import limits
from tests.layouts.sources import ingested, photos, reasons, write

ROWS = [
    ["file_name", "subject", "eye", "site", "lux", "pupil_x", "pupil_y", "pupil_r"],
    ["a.png", "007", "L", "Malmö", "1.5", "90.25", "70", "12.5"],
    ["b.png", "NA", "R", "NA", "20", "", "", ""],
]


def table(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


FORMS = {
    "plain": table(),
    "byte-order mark": table().encode("utf-8-sig"),
    "windows": table(end="\r\n").encode("cp1252"),
    "old mac": table(end="\r"),
    "utf-16 tabs": table(separator="\t").encode("utf-16"),
    "semicolons and decimal commas": table(separator=";")
    .replace("1.5", "1,5")
    .replace(".25", ",25"),
    "quoted decimal commas": table().replace("12.5", '"12,5"').replace("1.5", '"1,5"'),
    "headers as typed": table(
        [["File Name", " Subject ID", "EYE", "Site", "Lux", "x_pup", "Pupil Y", "r_pup"], *ROWS[1:]]
    ),
    "a title and empty rows": "Eye study, 2019\n\n" + table(end="\n,,,\n\n"),
    "a title that is a header's word": "Subject\n" + table(),
    "separator hint": "sep=;\n" + table(separator=";"),
    "spaces": table(separator=" , "),
    "empty columns": table([["", *row, "", ""] for row in ROWS]),
    "sides in words": table().replace(",L,", ",Left,").replace(",R,", ",r,"),
    "sides in latin": table().replace(",L,", ",OS,").replace(",R,", ",od,"),
    "paths": table().replace("a.png", "images\\A.PNG").replace("b.png", "C:/old/b.png"),
    "stems": table().replace(".png", ""),
    "a repeated row": table([*ROWS, ROWS[1]]),
    "two tables joined": table([*ROWS[:2], ROWS[0], ROWS[2]]),
}


@pytest.fixture
def source(root):
    return photos(root, "images/a.png", "images/b.png")


def assert_read(dataset):
    assert dataset.column("subject") == ["007", "NA"]
    assert dataset.column("eye") == ["L", "R"]
    assert [sample.extra for sample in dataset] == [
        {"site": "Malmö", "lux": 1.5},
        {"site": "NA", "lux": 20},
    ]
    assert [sample.geometry.pupil for sample in dataset] == [(90.25, 70, 12.5), None]
    assert dataset.column("geometry_source") == ["provided", None]
    assert reasons(dataset) == {}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_reads_alike(source, form):
    write(source / "metadata.csv", FORMS[form])
    assert_read(ingested(source))


def test_a_workbook_with_a_cover_sheet_and_a_title(source, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for row in (["Study"], [], ROWS[0], [*ROWS[1][:4], 1.5, 90.25, 70, 12.5], [], ROWS[2]):
        sheet.append(row)
    workbook.save(tmp_path / "study.xlsx")
    assert_read(ingested(source, metadata=tmp_path / "study.xlsx"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["€5", "ÉÈÀÇ"])
def test_short_odd_text_is_not_garbled(source, text, encoding):
    write(source / "metadata.csv", f"file,x\na,{text}\n".encode(encoding))
    assert ingested(source)[0].extra == {"x": text}


def test_a_merged_cell_speaks_for_all_its_rows(source):
    workbook = openpyxl.Workbook()
    for row in (["file", "subject"], ["a.png", 12], ["b.png"]):
        workbook.active.append(row)
    workbook.active.merge_cells("B2:B3")
    workbook.save(source / "metadata.xlsx")
    assert ingested(source).column("subject") == ["12", "12"]


def test_a_circle_table_is_found_by_its_columns(source):
    write(source / "segm.csv", "ID,x_pup,y_pup,r_pup,x_iri,y_iri,r_iri\na.png,1,2,3,4,5,12\n")
    geometry = ingested(source)[0].geometry
    assert (geometry.pupil, geometry.iris, geometry.dilation) == ((1, 2, 3), (4, 5, 12), 0.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file_name,subject\na.png,1\n\nb.png,2\na.png,3\n", "line 2 and .* line 5 disagree"),
        ("file_name,eye\na.png,both\n", "`both` for eye on line 2"),
        ("file_name,split\na.png,train\nb.png,hold\n", "`hold` for split on line 3"),
        ("file_name,iris_x,iris_y,iris_r\na.png,1,2,\n", "no iris_r on line 2"),
        ("file_name,iris_x,iris_y,iris_r\na.png,1,2,wide\n", "should be a number"),
        ('file_name,iris_x,iris_y,iris_r\na.png,"1,088",2,3\n', "1088 or 1.088"),
        ("file_name,lux\na.png,1,5\n", "more cells on line 2"),
        ('file_name,note\na.png,"open\nb.png,shut\n', "line 2"),
        ("file_name,Eye,eye\na.png,L,R\n", "two columns for eye"),
        ("file_name,subjet\na.png,1\n", "`subjet`.*`subject`"),
        ("file_name,subject\nx.png,1\n", "names none of the images"),
        ("picture name,lux\na.png,1\n", "`file_name` column"),
    ],
)
def test_a_bad_table_stops_with_its_line(source, text, message):
    write(source / "metadata.csv", text)
    with pytest.raises(EyesetError, match=message):
        ingested(source)


def test_a_name_that_fits_two_files_stops(root):
    photos(root, "1/a.png", "2/a.png")
    write(root / "metadata.csv", "file_name,subject\na.png,1\n")
    with pytest.raises(EyesetError, match=r"could be 1/a\.png, 2/a\.png"):
        ingested(root)
    write(root / "metadata.csv", "file_name,subject\n2/a.png,B\n1/a.png,A\n3/a.png,C\n")
    dataset = ingested(root)
    assert dataset.column("subject") == ["A", "B"]
    assert [*reasons(dataset)] == ["metadata.csv:4"]


def test_values_are_numbers_only_where_nothing_is_lost(source):
    rows = 'file_name,code,count,width,flag\na.png,01,"1,234",3,TRUE\nb.png,2,5,4,false\n'
    write(source / "metadata.csv", rows)
    sample = ingested(source)[0]
    assert sample.extra == {"code": "01", "count": "1,234", "given_width": 3, "flag": True}


def test_a_row_of_units_does_not_turn_numbers_into_text(source):
    write(source / "metadata.csv", "file_name,age\n,years\na.png,30\nb.png,41\n")
    assert ingested(source).column("age") == [30, 41]


def test_each_folder_may_have_its_own_table(root):
    photos(root, "train/a.png", "test/a.png")
    write(root / "test/metadata.csv", "file_name,subject,room\na.png,1,12\n")
    write(root / "train/metadata.csv", "file_name,subject,room\na.png,2,hall\n")
    dataset = ingested(root)
    assert (dataset.column("subject"), dataset.column("room")) == (["1", "2"], ["12", "hall"])


def test_a_column_with_no_values_is_still_declared(source):
    write(source / "metadata.csv", "file_name,sensor\na.png,\nb.png,\n")
    columns = ingested(source).manifest.details["columns"]
    assert "sensor" in columns
    assert "session" not in columns


def test_an_oversized_table_is_refused_unread(source):
    with (source / "metadata.csv").open("wb") as sparse:
        sparse.truncate(limits.TABLE_BYTES + 1)
    with pytest.raises(EyesetError, match="limit of 100 MB"):
        ingested(source)


def test_a_workbook_with_a_far_cell_is_refused_unread(source):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["ZZ100000"] = "file_name", "stray"
    workbook.save(source / "metadata.xlsx")
    with pytest.raises(EyesetError, match="20,000,000 cells"):
        ingested(source)
