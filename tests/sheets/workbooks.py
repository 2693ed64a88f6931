"""Workbooks to link, and ways to read and edit them as a user would."""

import re
import zipfile
from datetime import date

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def plain(path, *rows, **other_sheets):
    workbook = openpyxl.Workbook()
    for name, content in {"Visits": rows, **other_sheets}.items():
        sheet = workbook.create_sheet(name)
        for row in content:
            sheet.append(row)
    del workbook["Sheet"]
    workbook.save(path)
    return path


def messy(path):
    """A cover sheet, a title, a formatted table, dates, leading zeros, formulas with results, a chart and a comment."""
    drugs = ["Valium", "qqqq", None, "VALIUM ", "=Valium", "diazepan", "qqqq"]
    workbook = openpyxl.Workbook()
    workbook.active.title = "Cover"
    workbook.active.append(["Kept by", "the pharmacy"])
    sheet = workbook.create_sheet("Visits")
    sheet.append(["March visits"])
    sheet.merge_cells("A1:E1")
    sheet.append([])
    sheet.append(["code", "seen", "drug", "mg", "twice"])
    for cell in sheet[3]:
        cell.font = Font(bold=True, color="FF1F4E79")
    for line, drug in enumerate(drugs, 4):
        sheet.append([f"00{line}", date(2025, 3, line), drug, line, f"=D{line}*2"])
        sheet.cell(line, 3).data_type = "s"
    sheet["C4"].comment = Comment("Ask the ward", "pharmacy")
    sheet["G5"].font = Font(italic=True)  # formatted, and empty
    sheet.add_table(Table(displayName="Visits", ref="A3:E10"))
    sheet.column_dimensions.group("F", "Z", hidden=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 4, 4, 4, 10))
    workbook["Cover"].add_chart(chart, "A4")
    workbook.save(path)
    contents = parts(path) | {"customXml/item1.xml": b"<unknown-to-libraries/>"}
    name = "xl/worksheets/sheet2.xml"
    contents[name] = re.sub(
        rb"(<f>D(\d+)\*2</f>)<v(?: ?/>|></v>)", lambda m: b"%s<v>%d</v>" % (m[1], 2 * int(m[2])), contents[name]
    )
    return pack(path, contents)


def rows(path, sheet, header_line=1):
    header, *below = openpyxl.load_workbook(path, data_only=True)[sheet].iter_rows(header_line, values_only=True)
    return [dict(zip(header, row, strict=True)) for row in below]


def edit(path, sheet, changes, column="link_id", header_line=1):
    """`changes` gives the new value of the column for some row numbers."""
    workbook = openpyxl.load_workbook(path)
    position = [cell.value for cell in workbook[sheet][header_line]].index(column) + 1
    for line, value in changes.items():
        workbook[sheet].cell(line, position).value = value
    workbook.save(path)
    return path
