"""The stored values of a sheet that a person does not see, or sees struck through."""

from typing import Any

from openpyxl.cell import Cell
from openpyxl.utils import get_column_letter

from editor_agent.messages import say
from editor_agent.sources.readers.cells import has_its_ground_s_colour, may_be_masked, may_be_restyled
from editor_agent.sources.readers.sheet_rows import SheetRows
from editor_agent.sources.readers.tables import NOT_READ


def leave_out_the_unseen(rows: SheetRows, sheet: Any) -> list[str]:
    """Empty those cells, and give a notice for each kind. `sheet` is openpyxl's, which knows the styles."""
    probes = {
        style: Cell(sheet, 1, 1, style_array=sheet.parent._cell_styles[style])
        for style in {style for styles in set(rows.styles.values()) for style in styles}
    }
    rows.formats = {style: cell.number_format for style, cell in probes.items()}
    struck = {style for style, cell in probes.items() if cell.font.strike}
    blank = {style for style, code in rows.formats.items() if code.startswith(";;")}
    pale = {style for style, cell in probes.items() if has_its_ground_s_colour(cell)}
    spans = [range(each.min, each.max + 1) for each in sheet.column_dimensions.values() if each.hidden]
    hidden = {column - 1 for span in spans for column in span}
    masked = list(may_be_masked(sheet))
    doubtful = {styles for styles in set(rows.styles.values()) if (struck | blank | pale) & set(styles)}

    unseen, emptied = 0, set()
    for number, values in rows.rows.items():
        styles = rows.styles[number]
        if not (hidden or masked or styles in doubtful):
            continue
        filled = [column for column, value in enumerate(values) if value is not None]
        if 2 * sum(styles[column] in struck for column in filled) > len(filled):
            rows.struck.add(number)
            continue
        for column in filled:
            style = styles[column]
            is_pale = style in pale and not may_be_restyled(sheet, f"{get_column_letter(column + 1)}{number}")
            is_masked = masked and any(f"{get_column_letter(column + 1)}{number}" in cells for cells in masked)
            if column in hidden:
                values[column] = None
                emptied.add(column)
            elif style in struck or style in blank or is_pale or is_masked:
                values[column] = None
                unseen += not is_masked
    for column in sorted(emptied, reverse=True):  # or an empty column would part its table in two
        rows.drop_column(column)

    notices = [say("cells-maybe-masked", sheet=sheet.title, cells=cells) for cells in masked]
    if count := sum(values.count(NOT_READ) for number, values in rows.rows.items() if number not in rows.hidden):
        notices.append(say("formulas-without-results", sheet=sheet.title, count=count))
    if unseen:
        notices.append(say("cells-unseen", sheet=sheet.title, count=unseen))
    if emptied:
        notices.append(say("columns-hidden", sheet=sheet.title, count=len(emptied)))
    return list(notices)
